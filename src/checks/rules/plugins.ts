/** Lint rules for the manifests of plugins. */
import { posix } from "node:path";
import validVersion from "semver/functions/valid.js";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { asList, isFields, type KeyPath, valueAt } from "../../syntax/data.ts";
import { setValue, textAt, valueSpan } from "../fixes/edits.ts";
import { type CheckedFile, toolName } from "../project.ts";
import { isBlank, kebabCase, pathsOf, textField, truncate } from "../queries/fields.ts";
import { exists, leavesProject, wouldBeIgnored } from "../queries/paths.ts";
import { fileRule } from "../rule.ts";

const invalidName = fileRule("AGF901", ["plugin"], function* ({ document, schema }) {
  const name = textField(document, "name")?.trim() ?? "";
  if (/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) return;
  const meant = kebabCase(name);
  yield {
    at: document.locate(["name"]),
    severity: schema.loadsWith?.["odd-name"] && /^[A-Za-z\d][\w.-]*$/.test(name) ? "warning" : undefined,
    message:
      name === ""
        ? "this plugin has no `name`"
        : `the plugin's name \`${truncate(name)}\` is not lower-case words joined by hyphens`,
    help: `Write \`"name": "${meant || "my-plugin"}"\`.`,
    fix: meant ? setValue(document, ["name"], meant) : undefined,
  };
});

const incomplete = fileRule("AGF902", ["plugin"], function* ({ document, schema }) {
  const { data } = document;
  if (isBlank(data.description)) {
    yield {
      at: document.locate(["description"]),
      certainty: "LOW",
      message: "this plugin has no `description`",
      help: "Add one sentence on what it provides.",
    };
  }
  if (isBlank(data.version)) {
    const severity = schema.plugin?.needsVersion ? ("error" as const) : undefined;
    yield {
      at: document.locate(["version"]),
      severity,
      certainty: severity ? undefined : "LOW",
      message: "this plugin has no `version`",
      help: 'Add `"version": "1.0.0"`.',
    };
  }
  // Such a tool refuses the whole manifest.
  const severity = schema.plugin?.checksMetadata ? ("error" as const) : undefined;
  if (data.author !== undefined && (!isFields(data.author) || isBlank(data.author.name))) {
    yield {
      at: document.locate(["author"]),
      severity,
      message: "`author` must be a mapping with a `name`",
      help: 'Write `"author": { "name": "..." }`.',
    };
  }
  if (
    data.homepage !== undefined &&
    !(/^https?:\/\//.test(String(data.homepage)) && URL.canParse(String(data.homepage)))
  ) {
    yield {
      at: document.locate(["homepage"]),
      severity,
      message: "`homepage` is not a web address",
      help: "Start it with `https://`.",
    };
  }
});

const invalidVersion = fileRule("AGF903", ["plugin"], function* ({ document, schema }) {
  const { version } = document.data;
  const isValid = (text: string): boolean => /^\d\S*$/.test(text) && validVersion(text) !== null;
  if (
    (isBlank(version) && !(version === null && schema.rejectsNull)) ||
    (typeof version === "string" && isValid(version))
  )
    return;
  const meant = String(version).replace(/^v/, "");
  yield {
    at: valueSpan(document, ["version"]),
    severity: schema.loadsWith?.["odd-version"] && typeof version === "string" ? "warning" : undefined,
    message: `the version \`${truncate(String(version))}\` is not major.minor.patch`,
    help: `Write \`"${isValid(meant) ? meant : "1.0.0"}"\`.`,
    fix: isValid(meant) ? setValue(document, ["version"], meant) : undefined,
  };
});

/** Each path that the manifest gives for a component, with what is wrong with its form. */
function componentPaths({
  document,
  schema,
}: CheckedFile): { key: string; path: KeyPath; written: string; fault?: "inside" | "outside" | "bare" }[] {
  const { components = [], folder, barePaths } = schema.plugin ?? {};
  // An entry of a marketplace takes the keys of a manifest.
  const blocks = schema.marketplace ? pathsOf(document.data, "plugins.*") : [[]];
  const keys = blocks.flatMap((block) => components.map((key) => ({ key, at: [...block, key] })));
  return keys.flatMap(({ key, at }) => {
    const value = valueAt(document.data, at);
    return asList(value).flatMap((written, index) => {
      if (typeof written !== "string" || (written === "." && key === "skills")) return [];
      if (key === "mcpServers" && /^https?:/.test(written)) return [];
      const normal = posix.normalize(written.replaceAll("\\", "/"));
      const isOutside = leavesProject(normal) || /^(?:\w:|~)/.test(normal);
      const isBare = !barePaths && !written.startsWith("./");
      const fault = normal.split("/")[0] === folder ? "inside" : isOutside ? "outside" : isBare ? "bare" : undefined;
      return [{ key, path: Array.isArray(value) ? [...at, index] : at, written, fault }];
    });
  });
}

const invalidPath = fileRule("AGF904", ["plugin", "other"], function* (checked) {
  for (const { key, path, written, fault } of componentPaths(checked)) {
    const at = valueSpan(checked.document, path);
    const endings = checked.schema.plugin?.endings?.[key] ?? [""];
    if (fault === "outside") {
      yield {
        at,
        message: `\`${truncate(written)}\` is outside the plugin, and is not installed with it`,
        help: "Move it into the plugin, and write `./` and its path there.",
      };
    } else if (fault === "bare") {
      const fix = setValue(checked.document, path, `./${written}`);
      yield { at, message: "a component's path must start with `./`", help: `Write \`./${truncate(written)}\`.`, fix };
    } else if (!fault && !endings.some((ending) => written.endsWith(ending))) {
      const message = `each path in \`${key}\` must name a \`${endings[0]}\` file, or the whole manifest is rejected`;
      yield { at, message, help: "List each file, or remove the key to use the default folder." };
    }
  }
});

const inManifestFolder = fileRule("AGF905", ["plugin"], function* (checked, project) {
  const { document, schema, plugin = "" } = checked;
  const { folder = "", folders = [] } = schema.plugin ?? {};
  const help = `Move it to the plugin's root; \`${folder}/\` is only for the manifest.`;
  const named = componentPaths(checked).filter(({ fault }) => fault === "inside");
  for (const { path, written } of named)
    yield { at: valueSpan(document, path), message: `\`${truncate(written)}\` points into \`${folder}/\``, help };
  for (const name of folders) {
    if (
      !exists(project, posix.join(plugin, folder, name)) ||
      named.some(({ written }) => written.includes(`${folder}/${name}`))
    )
      continue;
    yield { at: document.locate([]), message: `\`${name}/\` is in \`${folder}/\`, where it is not found`, help };
  }
});

const missingComponent = fileRule("AGF004", ["plugin"], function* (checked, project) {
  for (const { path, written, fault } of componentPaths(checked)) {
    const full = posix.join(checked.plugin ?? "", written);
    if (fault || /[$*]/.test(written) || exists(project, full) || wouldBeIgnored(project, full)) continue;
    yield {
      at: valueSpan(checked.document, path),
      message: `\`${truncate(written)}\` does not exist in the plugin`,
      help: "Correct the path, or add it.",
    };
  }
});

const listDescription = fileRule(
  "AGF001",
  ["skill", "agent", "command"],
  function* ({ document, schema, plugin, tool }) {
    if (plugin === undefined || !schema.dropsListDescription || typeof document.data.description !== "string") return;
    const at = valueSpan(document, ["description"]);
    if (!/^\[[^[\]]*\]$/.test(textAt(at))) return;
    const message = `YAML reads this \`description\` as a list, so ${toolName(tool)} drops it`;
    yield { at, message, help: "Put it in double quotes." };
  },
);

const emptyHookFile = fileRule("AGF702", ["hook"], function* ({ document, plugin, tool }) {
  const keys = fileSchema(tool.id, "plugin").plugin?.hookKeys;
  // Events at the top of the file are reported as that.
  const isSet = (key: string): boolean => keys?.includes(key) || Array.isArray(document.data[key]);
  if (plugin === undefined || !keys || Object.keys(document.data).some(isSet)) return;
  const message = `a plugin's file of hooks needs the key \`${keys[0]}\``;
  yield { at: document.locate([]), message, help: `Write \`{ "${keys[0]}": {} }\`, or delete the file.` };
});

export const PLUGIN_RULES = [
  listDescription,
  emptyHookFile,
  invalidName,
  incomplete,
  invalidVersion,
  invalidPath,
  inManifestFolder,
  missingComponent,
];
