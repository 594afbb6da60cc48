/** The source's `@path` stays in its sentence, and the file is attached. Gemini CLI's `@{path}` becomes the file's text. */

const FENCE = /^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|$(?![\s\S]))/;
const CODE_SPAN = /`[^`\n]+`/;
/** A path with an extension, or any that starts with `./`. The sentence's punctuation is not part of it. */
const MENTION = /(?<=^|\s)@(\.\/[\w./-]{0,200}[\w/]|[\w./-]{1,200}\.[a-z]{1,5})(?=[.,:;!?)]*(?:\s|$))/;
const MENTION_OUTSIDE_CODE = new RegExp(`${FENCE.source}|${CODE_SPAN.source}|${MENTION.source}`, "gm");

export function mentionedPaths(body: string): string[] {
  return [...new Set([...body.matchAll(MENTION_OUTSIDE_CODE)].flatMap(([, , path]) => path ?? []))];
}

/** What goes after a prompt to attach these files. */
export function attachments(paths: string[]): string {
  return paths.map((path) => `\nContent of ${path}:\n@{${path}}\n`).join("");
}

/** The inverse of `attachments`. Any other `@{path}` becomes a mention, if the source has one for it in that place. */
export function withMentions(prompt: string): string {
  const body = prompt.replace(/\nContent of (\S+):\n@\{\1\}(?:\n|$)/g, (attachment, path: string, at: number) =>
    prompt.lastIndexOf(`@${path}`, at) >= 0 ? "" : attachment,
  );
  return body.replace(/(?<=^|\s)@\{([\w./-]+)\}(\S*)/g, (written, path: string, rest: string) => {
    const spelling = [path, `./${path}`].find((text) => mentionedPaths(`@${text}${rest}`)[0] === text);
    return spelling ? `@${spelling}${rest}` : written;
  });
}
