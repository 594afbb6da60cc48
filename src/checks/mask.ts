/** Masks the secrets in a diagnostic before it is printed. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { maskMessage, withoutSecrets } from "../syntax/mask.ts";
import type { TextFile } from "../syntax/text.ts";

const maskedFiles = new WeakMap<TextFile, TextFile>();

function maskedFile(file: TextFile): TextFile {
  const result = maskedFiles.get(file) ?? { path: file.path, text: withoutSecrets(file.text) };
  maskedFiles.set(file, result).set(result, result);
  return result;
}

/** A value that is masked on the quoted line is masked in the message too. */
export function masked<Shown extends Diagnostic>(diagnostic: Shown): Shown {
  const { at, message, help, detail } = diagnostic;
  const file = maskedFile(at.file);
  const from = Math.max(at.start - 200, 0);
  const hidden = [...file.text.slice(from, at.end + 200).matchAll(/\*{4,}/g)].flatMap(({ 0: stars, index }) => {
    const value = at.file.text.slice(from + index, from + index + stars.length);
    // A plain word is more likely to be part of the message's own sentence.
    return value === stars ? [] : /^[a-z]+$/.test(value) ? [`\`${value}\``, `"${value}"`] : value;
  });
  const clean = (text: string): string =>
    hidden.reduce((rest, value) => rest.replaceAll(value, "****"), maskMessage(text));
  return {
    ...diagnostic,
    at: { ...at, file },
    message: clean(message),
    help: clean(help),
    detail: detail && maskMessage(detail),
  };
}
