/** Writes docs/commands.md from the commands' own definitions, which also give `--help`. */
import { COMMAND_GROUPS, COMMON_OPTIONS, loadCommand } from "../../src/cli/commands.ts";
import { COMMAND_ALIASES } from "../../src/compat/agnostic-ai-names.ts";
import { markdownTable } from "../../src/report/support.ts";

/** Markdown would take `<path>` outside backticks for an HTML tag. */
const prose = (text) => text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));

const optionTable = (options) =>
  markdownTable([["Option", "Description"], ...options.map(([flag, text]) => [`\`${flag}\``, prose(text)])]);

function section({ name, args, summary, options = [], examples }) {
  const aliases = Object.keys(COMMAND_ALIASES).filter((alias) => COMMAND_ALIASES[alias] === name);
  const block = (text) => `\`\`\`text\n${text}\n\`\`\`\n`;
  return [
    `## agf ${name}\n`,
    `${prose(summary)}.${aliases.map((alias) => ` You can also write \`agf ${alias}\`.`).join("")}\n`,
    block(["agf", name, args, "[options]"].filter(Boolean).join(" ")),
    ...(options.length > 0 ? [optionTable(options)] : []),
    "Examples:\n",
    block(examples.map(([line, text]) => `# ${text}\n${line}`).join("\n\n")),
  ];
}

export async function commandReference() {
  const commands = await Promise.all(
    Object.entries(COMMAND_GROUPS).flatMap(([group, names]) =>
      names.map(async (name) => ({ group, name, ...(await loadCommand(name)) })),
    ),
  );
  const rows = commands.map(({ group, name, summary }) => [group, `[\`agf ${name}\`](#agf-${name})`, prose(summary)]);
  return [
    "<!-- Generated from src/cli/commands/. To update: npx vitest run -u test/cli/commands.test.ts -->\n",
    "# Commands\n",
    "You can run a command in any folder of the project. `agf <command> --help` prints the same text as this page, and",
    "`agf --version` prints the version. See also [exit codes](diagnostics.md#exit-codes-and-streams).\n",
    markdownTable([["Group", "Command", "Description"], ...rows]),
    "Every command has these options:\n",
    optionTable(COMMON_OPTIONS),
    ...commands.flatMap(section),
  ].join("\n");
}
