/** Texts that repeat one piece of syntax. A pattern or a parser that backtracks takes quadratic time on one of them. */
import type { Files } from "./workload.ts";

// biome-ignore format: a list
const PIECES = [
  "[", "[a](", "`a", "<a ", "<a>\n", "</a>", "*a ", "_*", ">", "> ", "- ", "1. ", "- a\n", "- ~~~\n", "- ~~~\n`a\n", " ", "\n",
  "a\n", "a/", "a\\", "../", "@a", "@a.md ", "<!--", "$(", '"', "a", "a.", "use ", "/opt/", "\u200b", "```\n", "npm install ",
  "token=", "a=", "{", "env: {", "args: [",
  "!`", "a,", "# agf-disable ", "<!-- agf-disable-line AGF310 -->\n", "# agf-disable-file a b c\n\n",
];

function inEveryFile(piece: string, length: number): Files {
  const run = piece.repeat(length / piece.length);
  const text = `\`x\` @a.md </x> ${run} [a](b) /opt/x sudo`;
  const header = `name: demo\ndescription: Use when asked.\nallowed-tools: ${JSON.stringify(text.slice(0, length * 0.3))}`;
  const hook = { matcher: text.slice(0, length / 20), hooks: [{ type: "command", command: text, timeout: 5 }] };
  return {
    "CLAUDE.md": text,
    "AGENTS.md": `${run} @a \`x\` [a](b)\n\n\` <!-- @a\n`,
    ".claude/skills/demo/SKILL.md": `---\n${header}\n---\n${text}`,
    ".claude/skills/demo/a.sh": text,
    ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [hook] } }),
  };
}

function similarFiles(count: number): Files {
  const pairs = Array.from({ length: count }, (_, n) => [
    [`p${n}/AGENTS.md`, `Run pnpm install before the tests of part ${n}.\nEvery one of these files has this line.\n`],
    [
      `.claude/skills/s${n}/SKILL.md`,
      `---\nname: s${n}\ndescription: Use when one two three four five six seven eight nine ten ${n}\n---\nText\n`,
    ],
  ]);
  return Object.fromEntries(pairs.flat());
}

/** By name, a function that gives a project's files for a length in characters. */
export const REPETITIVE: Record<string, (length: number) => Files> = {
  ...Object.fromEntries(PIECES.map((piece) => [JSON.stringify(piece), (length: number) => inEveryFile(piece, length)])),
  "JSON comments": (length) => ({ ".mcp.json": `{${"/*a*/".repeat(length * 2)}}` }),
  "similar files": (length) => similarFiles(length / 100),
};
