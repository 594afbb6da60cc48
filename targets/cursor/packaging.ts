/** The plugin that agf builds for Cursor, by its documentation and its published schemas. */
import { isFields, type Value } from "../../src/syntax/data.ts";
import type { PluginPackaging } from "../types.ts";

const ROOT = "${CURSOR_PLUGIN_ROOT}";

/** Any other key makes the file invalid, and so does an `email` that is no address. */
function person(author: Value | undefined): Value | undefined {
  if (!isFields(author)) return author;
  const { name, email } = author;
  return { name, email: /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(String(email)) ? email : undefined };
}

export const packaging: PluginPackaging = {
  folder: ".cursor-plugin",
  manifest: {
    file: ".cursor-plugin/plugin.json",
    // Without a key, it loads Claude Code's files of that kind.
    write: ({ about, skills, paths }) => ({
      ...about,
      author: person(about.author),
      skills,
      commands: [],
      agents: paths.agents ?? [],
      rules: paths.rules,
      hooks: paths.hooks ?? { version: 1, hooks: {} },
      mcpServers: paths.mcp ?? {},
    }),
  },
  marketplace: {
    file: ".cursor-plugin/marketplace.json",
    write: ({ name, description, author }, plugins) => ({
      name,
      owner: person(author) ?? { name },
      metadata: description === undefined ? undefined : { description },
      plugins,
    }),
  },
  rules: ".cursor-plugin/rules",
  agents: ".cursor-plugin/agents",
  mcp: ".cursor-plugin/mcp.json",
  hooks: ".cursor-plugin/hooks.json",
  launch: { command: { run: `node "${ROOT}/FILE"`, quoting: "portable" } },
  root: { hooks: ROOT, mcp: ROOT },
  isUnverified: true,
  install: "add the repository as a marketplace in the app",
};
