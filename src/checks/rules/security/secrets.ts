import { isFields, type KeyPath, type Value, valueAt } from "../../../syntax/data.ts";
import { isSecretField, secretPaths, VARIABLE_MAP } from "../../../syntax/secret-values.ts";
import { findKnownSecrets } from "../../../syntax/secrets.ts";
import { valueSpan } from "../../fixes/edits.ts";
import { fileRule } from "../../rule.ts";
import { brief } from "../../views/fields.ts";
import { isIgnored } from "../../views/paths.ts";
import { layoutOf, serverRule } from "../../views/servers.ts";

const secretValue = fileRule("AGF504", "all", function* ({ document: { file }, path }, project) {
  const secrets = findKnownSecrets(file.text);
  for (const { what, start, end, masked } of secrets.length > 0 && !isIgnored(project, path) ? secrets : []) {
    const [before, after] = [file.text.slice(Math.max(start - 110, 0), start), file.text.slice(end, end + 20)];
    // `app:app@db` is a default, and `@localhost` a database on each developer's own machine.
    if (before.endsWith(`://${file.text.slice(start, end)}:`)) continue;
    const severity = /^@(?:localhost|127\.0\.0\.1)(?![\w.-])/.test(after) ? ("warning" as const) : undefined;
    const help = "Rotate it, and refer to an environment variable instead.";
    yield {
      at: { file, start, end },
      severity,
      message: `\`${masked}\` has the shape of ${what}, and anyone who gets this file can use it`,
      help,
    };
  }
});

function* secretFields(value: Value | undefined, path: KeyPath): Generator<KeyPath> {
  const isHolder = VARIABLE_MAP.test(String(path.at(-1)));
  const entries = Array.isArray(value) ? [...value.entries()] : isFields(value) ? Object.entries(value) : [];
  for (const [key, item] of entries) {
    if (isHolder && isSecretField(String(key), item)) yield [...path, key];
    else if (typeof item === "object") yield* secretFields(item, [...path, key]);
  }
}

const plaintextSecret = fileRule("AGF509", ["mcp", "hook", "settings", "config"], function* (subject, project) {
  const { document, draft, tool, kind } = subject;
  for (const path of secretFields(document.data, [])) {
    const [key, value] = [String(path.at(-1)), String(valueAt(document.data, path))];
    if (findKnownSecrets(value).length > 0 || isIgnored(project, subject.path)) continue;
    const name = /^authorization$/i.test(key) ? "API_TOKEN" : key.toUpperCase().replace(/\W/g, "_");
    const isServer = draft ? kind === "mcp" : path[0] === (layoutOf(subject) ?? tool.mcp)?.at[0];
    const spelling = isServer ? (draft ? "${NAME}" : (layoutOf(subject) ?? tool.mcp)?.variable) : undefined;
    const meant = spelling && (/^(?:Bearer|Basic) /.exec(value)?.[0] ?? "") + spelling.replace("NAME", name);
    yield {
      at: valueSpan(document, path),
      message: `safety policy: \`${brief(key)}\` has a literal value, which anyone who gets this file can read`,
      help: `${meant ? `Write \`${meant}\`` : "Take it from the environment"}, and rotate the value if it was ever committed.`,
    };
  }
});

const secretArgument = serverRule("AGF509", function* ({ subject, entry, path, key, urlKey = "url" }, project) {
  const { document } = subject;
  for (const at of [key("args"), urlKey].flatMap((field) => secretPaths(valueAt(entry, [field]), [...path, field]))) {
    const value = String(valueAt(document.data, at));
    // A flag such as `--use-token` takes no value, so the next word must look like a credential too.
    if (!/[A-Za-z]\d|\d[A-Za-z]/.test(value) || value.includes("$")) continue;
    if (findKnownSecrets(value).length > 0 || isIgnored(project, subject.path)) continue;
    yield {
      at: valueSpan(document, at),
      message: "safety policy: this passes a literal credential, which anyone who gets this file can read",
      help: "Take it from the environment, and rotate the value if it was ever committed.",
    };
  }
});

export const SECRET_RULES = [secretValue, plaintextSecret, secretArgument];
