/** The parts of lint's schemas that the plugin manifests and marketplaces of several tools share. */
import {
  all,
  each,
  type FileSchema,
  mapping,
  NOT_JSON,
  text,
  textOrTexts,
  texts,
  type ValueType,
  words,
} from "./schema-types.ts";

type Values = Record<string, ValueType>;

/** A path, several paths, or the part itself. */
export const pathsOrInline: ValueType = { is: ["text", "list", "mapping"] };

/** The same types for the keys of an inner mapping. */
export function under(path: string, values: Values): Values {
  return Object.fromEntries(Object.entries(values).map(([key, type]) => [`${path}.${key}`, type]));
}

export function person(key: string): Values {
  return { [key]: { ...mapping, needs: ["name"] }, ...under(key, each("name email url", text)) };
}

/** The keys that describe a plugin in every format. Lint has rules of their own for `name`, `version` and the author's name. */
function pluginMetadata(): Values {
  return {
    ...each("description homepage repository license", text),
    ...person("author"),
    author: mapping,
    keywords: texts,
  };
}

/** A manifest whose `components` name files and folders. It may also have the keys of `values`. */
export function pluginManifest(components: string, values: Values, plugin?: FileSchema["plugin"]): FileSchema {
  const keys = words(components).filter(Boolean);
  const paths = keys.map((key) => [key, /^hooks$|Servers$/.test(key) ? pathsOrInline : textOrTexts]);
  const typed = { ...pluginMetadata(), ...Object.fromEntries(paths), ...values };
  return {
    flaws: all("dropped", ...NOT_JSON),
    values: typed,
    keys: ["name", "version", ...Object.keys(typed).filter((key) => !key.includes("."))],
    plugin: { components: keys, ...plugin },
    loadsWith: { "odd-name": true, "odd-version": true },
  };
}

export function pluginList(values: Values = {}): FileSchema {
  return {
    flaws: all("dropped", ...NOT_JSON),
    values: {
      ...each("name plugins.*.name plugins.*.description", text),
      plugins: { is: ["list"] },
      "plugins.*": mapping,
      ...values,
    },
    required: words("name plugins plugins.*.name plugins.*.source"),
    marketplace: { name: /^[A-Za-z\d][\w.-]*$/ },
  };
}

/** The manifest of the Agent Plugins format, which may have no other keys. */
export function agentPluginsManifest(): FileSchema {
  return { ...pluginManifest("", { extensions: mapping }), isClosed: true };
}
