/**
 * Translates prompts between the source's syntax and Gemini CLI's. The source's `@path` stays in its sentence, and the
 * file is attached. Gemini CLI's `@{path}` is replaced with the file's text.
 */
import {
  escapeArguments,
  escapeShellBlocks,
  promptParts,
  WHOLE_ARGUMENTS,
  withoutEscapes,
  withShellBlock,
} from "../../src/emit/prompts/syntax.ts";
import type { PromptDialect } from "../../src/emit/target.ts";

const FENCE = /^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|$(?![\s\S]))/;
const CODE_SPAN = /`[^`\n]+`/;
/** A path with an extension, or any that starts with `./`. The sentence's punctuation is not part of it. */
const MENTION = /(?<=^|\s)@(\.\/[\w./-]{0,200}[\w/]|[\w./-]{1,200}\.[a-z]{1,5})(?=[.,:;!?)]*(?:\s|$))/;
const MENTION_OUTSIDE_CODE = new RegExp(`${FENCE.source}|${CODE_SPAN.source}|${MENTION.source}`, "gm");

function mentionedPaths(body: string): string[] {
  return [...new Set([...body.matchAll(MENTION_OUTSIDE_CODE)].flatMap(([, , path]) => path ?? []))];
}

/** What goes after a prompt to attach these files. */
function attachments(paths: string[]): string {
  return paths.map((path) => `\nContent of ${path}:\n@{${path}}\n`).join("");
}

/** The inverse of `attachments`. Any other `@{path}` becomes a mention, if the source has one for it in that place. */
function withMentions(prompt: string): string {
  const body = prompt.replace(/\nContent of (\S+):\n@\{\1\}(?:\n|$)/g, (attachment, path: string, at: number) =>
    prompt.lastIndexOf(`@${path}`, at) >= 0 ? "" : attachment,
  );
  return body.replace(/(?<=^|\s)@\{([\w./-]+)\}(\S*)/g, (written, path: string, rest: string) => {
    const spelling = [path, `./${path}`].find((text) => mentionedPaths(`@${text}${rest}`)[0] === text);
    return spelling ? `@${spelling}${rest}` : written;
  });
}

/** Gemini CLI finds the end of `!{...}` by counting braces. */
function closingBrace(text: string, opener: number): number {
  let depth = 0;
  for (let at = opener; at < text.length; at++) {
    if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at;
  }
  return -1;
}

/** `{{args}}` for the arguments, `!{command}` for a shell call and `@{path}` for a file, with no escapes. */
export const commandPrompt: PromptDialect = {
  write(body, lose) {
    const inert = (text: string, openers = /[!@](?=\{)|\{\{(?=args\}\})|[!@](?=\$ARGUMENTS\b)/g): string =>
      text.replace(openers, (opener) => {
        lose("reserved-text", opener.startsWith("{") ? "{{args}}" : `${opener}{`);
        return `${opener} `;
      });
    const withArguments = (text: string): string => withoutEscapes(text.replace(WHOLE_ARGUMENTS, "{{args}}"));
    const parts = promptParts(body).map(({ text, command }) => {
      if (command === undefined) return withArguments(inert(text));
      const code = withArguments(inert(command, /\{\{(?=args\}\})|^\{(?=args\}$)/g));
      if (closingBrace(`{${code}}`, 0) === code.length + 1) return `!{${code}}`;
      lose("unbalanced-shell-block", command);
      return withArguments(inert(`\`${command}\``));
    });
    const prompt = parts.join("");
    const paths = body.includes("@") ? mentionedPaths(body) : [];
    if (!/!\{|\{\{args\}\}/.test(prompt)) return prompt + attachments(paths);
    for (const path of paths) lose("mentions-beside-syntax", `@${path}`);
    return prompt;
  },

  read(prompt) {
    // What is syntax only in the source must stay text.
    const asProse = (text: string): string => escapeShellBlocks(escapeArguments(text));
    let [body, from] = ["", 0];
    for (let at = prompt.indexOf("!{"); at >= 0; at = prompt.indexOf("!{", from)) {
      const end = closingBrace(prompt, at + 1);
      if (end < 0) break;
      body = withShellBlock(body + asProse(prompt.slice(from, at)), escapeArguments(prompt.slice(at + 2, end)));
      from = end + 1;
    }
    return withMentions((body + asProse(prompt.slice(from))).replaceAll("{{args}}", () => "$ARGUMENTS"));
  },
};

/** In a subagent's prompt, `${NAME}` is a template slot, and one that is not among `slots` stops the subagent. */
export const templatePrompt = (slots: string[]): PromptDialect => ({
  write: (body, lose) =>
    body.replace(/\$\{(\w+)\}(?=(\w)?)/g, (slot, name: string, next?: string) => {
      if (slots.includes(name)) return slot;
      lose("reserved-text", slot);
      return next ? `\${${name}:-}` : `$${name}`;
    }),
  read: (prompt) => prompt,
});
