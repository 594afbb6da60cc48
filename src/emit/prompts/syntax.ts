/** Finds and escapes the parts of the source's prompt syntax: arguments and shell blocks. */

/** One backslash before a `$` makes it text. Two do not. */
export const WHOLE_ARGUMENTS = /(?<!(?<!\\)\\)\$ARGUMENTS\b(?!\[)/g;
export const POSITIONAL_ARGUMENT = /(?<!(?<!\\)\\)\$(?:(\d)(?![\d.,]?\d)|ARGUMENTS\[(\d+)\])/g;
/** Only at the start of a line or after white space: in "Done!`x`" the backticks are a code span. */
export const SHELL_BLOCK = /(?<=^|\s)!`([^`\n]+)`/g;
const FENCED_SHELL_BLOCK = /```!(?:[ \t]*\n([\s\S]*?)\n[ \t]*|([^\n]+?))```/g;

/** A part of a prompt as it is written. A shell block also has its command. */
export interface PromptPart {
  text: string;
  command?: string;
}

function cutAt(text: string, matches: Iterable<RegExpExecArray>): PromptPart[] {
  const parts: PromptPart[] = [];
  let from = 0;
  for (const { 0: block, 1: first, 2: second, index } of matches) {
    parts.push({ text: text.slice(from, index) }, { text: block, command: first ?? second });
    from = index + block.length;
  }
  return [...parts, { text: text.slice(from) }];
}

/** A `!` at the end of a code span, as in "`ship !` or `no`", starts no shell block. */
function withBlankCodeSpans(text: string): string {
  return text.replace(/`[^`\n]+`/g, (span, at: number) =>
    /[!`]/.test(text[at - 1] ?? "") ? span : `\`${" ".repeat(span.length - 2)}\``,
  );
}

/** A prompt's prose and shell blocks, in order. */
export function promptParts(body: string): PromptPart[] {
  return cutAt(body, body.matchAll(FENCED_SHELL_BLOCK)).flatMap((part) =>
    part.command === undefined ? cutAt(part.text, withBlankCodeSpans(part.text).matchAll(SHELL_BLOCK)) : part,
  );
}

/** `body` and then a shell block, in the shortest form that is one in that place. */
export function withShellBlock(body: string, command: string): string {
  const inline = `!\`${command}\``;
  const line = body.slice(body.lastIndexOf("\n") + 1);
  if (promptParts(line + inline).at(-2)?.text === inline) return body + inline;
  return `${body}\`\`\`!${/\n|`$/.test(command) ? `\n${command}\n` : command}\`\`\``;
}

/** For text in which `$1` and `$ARGUMENTS` must stay plain text. */
export function escapeArguments(text: string): string {
  return text.replace(/(?<=\\)\$(?=\d)|(?<!\\)\$(?=ARGUMENTS\b|\d(?![\d.,]?\d))/g, "\\$&");
}

/** For text in which nothing is a shell block. */
export function escapeShellBlocks(text: string): string {
  if (!/!`|`!/.test(text)) return text;
  const escaped = (part: PromptPart): string =>
    part.command === undefined ? part.text : part.text.replace(/^!/, "\\!").replace(/^```!/, "``` !");
  return promptParts(text).map(escaped).join("");
}

/** Takes those escapes out, for a tool with another syntax. The arguments must have been translated. */
export function withoutEscapes(text: string): string {
  return text.replace(/\\(?=\$(?:\d|ARGUMENTS\b))|(?<=^|\s)\\(?=!`)/g, "");
}

const hasShellBlock = (body: string): boolean => promptParts(body).length > 1;
const matches = (pattern: RegExp) => (body: string) => body.search(pattern) >= 0;

/** A text that lacks the `sign` cannot match, and looking for that is far quicker. */
const SKILL_TRAITS = [
  { trait: "argument-text", sign: "$ARGUMENTS", isIn: matches(WHOLE_ARGUMENTS) },
  { trait: "shell-blocks", sign: "!", isIn: (body: string) => /!`|`!/.test(body) && hasShellBlock(body) },
];
/** In a skill the last two are far more often shell code or a package name than syntax. */
const COMMAND_TRAITS = [
  ...SKILL_TRAITS,
  { trait: "positional-arguments", sign: "$", isIn: matches(POSITIONAL_ARGUMENT) },
  { trait: "file-mentions", sign: "@", isIn: matches(/(?:^|\s)@[\w./-]{1,200}\.[a-z]{1,5}\b/) },
];

/** The traits of the registry that a prompt relies on. */
export function promptTraits(body: string, kind: "skill" | "command"): string[] {
  const traits = kind === "command" ? COMMAND_TRAITS : SKILL_TRAITS;
  return traits.filter(({ sign, isIn }) => body.includes(sign) && isIn(body)).map(({ trait }) => trait);
}
