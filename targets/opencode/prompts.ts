import {
  escapeArguments,
  POSITIONAL_ARGUMENT,
  promptParts,
  WHOLE_ARGUMENTS,
  withoutEscapes,
  withShellBlock,
} from "../../src/emit/prompts/syntax.ts";
import type { PromptDialect } from "../../src/emit/target.ts";

/** Each argument of the source, and then whatever else OpenCode would take for one: `$100`, `\$1`. */
const ARGUMENT = new RegExp(
  String.raw`${POSITIONAL_ARGUMENT.source}|(${WHOLE_ARGUMENTS.source})|\\?\$(\d+|ARGUMENTS)`,
  "g",
);

/**
 * Its first argument is `$1`, and the source's is `$0`. It has no escapes, and it runs what follows any "!`", so also
 * the words between the code spans of "`println!` or `dbg!`".
 */
export const commandPrompt: PromptDialect = {
  write(body, lose) {
    const withArguments = (text: string): string =>
      text.replace(ARGUMENT, (written, digit?: string, index?: string, whole?: string, other?: string) => {
        if (other === undefined) return whole ?? `$${Number(digit ?? index) + 1}`;
        lose("reserved-text", written);
        return `$ ${other}`;
      });
    const asProse = (text: string): string =>
      withoutEscapes(withArguments(text)).replace(/!(?=`(?!`))/g, () => {
        lose("reserved-text", "!");
        return "! ";
      });
    const parts = promptParts(body).map(({ text, command }) => {
      if (command === undefined) return asProse(text);
      if (!command.includes("`")) return `!\`${withArguments(command)}\``;
      lose("shell-block-backticks", command);
      return asProse(text);
    });
    return parts.join("");
  },

  read(prompt) {
    const counted = prompt.replace(/\$(\d)(?![\d.,]?\d)/g, (written, digit) =>
      digit > 0 ? `$${digit - 1}` : escapeArguments(written),
    );
    let [body, from] = ["", 0];
    // A "!`" that ends a code span was not meant to run, and must not run in other tools.
    for (const { 0: block, 1: command, index } of counted.matchAll(/!`([^`]+)`|`[^`\n]+`/g)) {
      if (command === undefined) continue;
      body = withShellBlock(body + counted.slice(from, index), command);
      from = index + block.length;
    }
    return body + counted.slice(from);
  },
};
