import {
  escapeArguments,
  escapeShellBlocks,
  promptParts,
  WHOLE_ARGUMENTS,
  withoutEscapes,
  withShellBlock,
} from "../../src/emit/prompts/syntax.ts";
import type { PromptDialect } from "../../src/emit/target.ts";
import { attachments, mentionedPaths, withMentions } from "./mentions.ts";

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
