/** Lint rules for the manifests of plugins. */
import { posix } from "node:path";
import validVersion from "semver/functions/valid.js";
import { asList, isFields, type KeyPath } from "../../syntax/data.ts";
import { setValue, valueSpan } from "../fixes/edits.ts";
import type { CheckedFile } from "../project.ts";
import { isBlank, kebabCase, textField, truncate } from "../queries/fields.ts";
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
  if (data.author !== undefined && (!isFields(data.author) || isBlank(data.author.name))) {
    yield {
      at: document.locate(["author"]),
      // A tool that has a type for it refuses the whole manifest.
      severity: schema.values?.author && !isFields(data.author) ? "error" : undefined,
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
      message: "`homepage` is not a web address",
      help: "Start it with `https://`.",
    };
  }
});

const invalidVersion = fileRule("AGF903", ["plugin"], function* ({ document, schema }) {
  const { version } = document.data;
  const isValid = (text: string): boolean => /^\d\S*$/.test(text) && validVersion(text) !== null;
  if (isBlank(version) || (typeof version === "string" && isValid(version))) return;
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
}: CheckedFile): { path: KeyPath; written: string; fault?: "inside" | "outside" | "bare" }[] {
  const { components = [], folder } = schema.plugin ?? {};
  return components.flatMap((key) =>
    asList(document.data[key]).flatMap((written, index) => {
      if (typeof written !== "string" || (written === "." && key === "skills")) return [];
      const normal = posix.normalize(written.replaceAll("\\", "/"));
      const isOutside = leavesProject(normal) || /^(?:\w:|~)/.test(normal);
      const fault =
        normal.split("/")[0] === folder
          ? "inside"
          : isOutside
            ? "outside"
            : written.startsWith("./")
              ? undefined
              : "bare";
      return [{ path: Array.isArray(document.data[key]) ? [key, index] : [key], written, fault }];
    }),
  );
}

const invalidPath = fileRule("AGF904", ["plugin"], function* (checked) {
  for (const { path, written, fault } of componentPaths(checked)) {
    const at = valueSpan(checked.document, path);
    const ending = checked.schema.plugin?.endings?.[String(path[0])] ?? "";
    if (fault === "outside") {
      yield {
        at,
        message: `\`${truncate(written)}\` is outside the plugin, and is not installed with it`,
        help: "Move it into the plugin, and write `./` and its path there.",
      };
    } else if (fault === "bare") {
      const fix = setValue(checked.document, path, `./${written}`);
      yield { at, message: "a component's path must start with `./`", help: `Write \`./${truncate(written)}\`.`, fix };
    } else if (!fault && !written.endsWith(ending)) {
      const message = `each path in \`${path[0]}\` must name a \`${ending}\` file, or the whole manifest is rejected`;
      yield { at, message, help: "List each file, or remove the key to use the default folder." };
    }
  }
});

const inManifestFolder = fileRule("AGF905", ["plugin"], function* (checked, project) {
  const { document, schema, plugin = "" } = checked;
  const { folder = "", folders = [] } = schema.plugin ?? {};
  const help = `Move it to the plugin's root; \`${folder}/\` is for the manifest alone.`;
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

export const PLUGIN_RULES = [invalidName, incomplete, invalidVersion, invalidPath, inManifestFolder, missingComponent];
