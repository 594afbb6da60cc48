/** Warns of a literal credential in the team's source, which a compile copies into files that get committed. */
import { ifGitWorks, ignoredByGit } from "../../disk/git.ts";
import { realPathIn } from "../../disk/read.ts";
import { collect, type Diagnostic, error, warning } from "../../ir/diagnostic.ts";
import { PACKS_FOLDER } from "../../ir/kinds.ts";
import type { Output } from "../../ir/output.ts";
import { allSpecs, type Source } from "../../ir/source.ts";
import { asBuffer } from "../../store/content.ts";
import { unique } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { withoutSecrets } from "../../syntax/mask.ts";
import { findSecrets, literalsIn } from "../../syntax/secrets.ts";
import type { TextFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import type { Build } from "../mode.ts";

const FILES_NAMED = 3;
const SEARCHED_LENGTH = 32;
/** A password for a database on the developer's own machine, or one that repeats the user's name, protects nothing. */
const HARMLESS_LOGIN = /:\/\/(?:([^\s:/@]+):\1@|[^\s/@]*@(?:localhost|127\.0\.0\.1)(?![\w.-]))/g;

function decoded(content: Uint8Array): string {
  return asBuffer(content).toString();
}

function secretsOf(file: TextFile, document?: Document): string[] {
  const found = findSecrets(file.text).map(({ start, end }) => file.text.slice(start, end));
  const named = literalsIn(document?.data).flatMap(({ text, likely }) => (likely ? text : []));
  if (found.length + named.length === 0) return [];
  const harmless = file.text.match(HARMLESS_LOGIN) ?? [];
  return unique([...found, ...named]).filter((text) => !harmless.some((login) => login.includes(`:${text}@`)));
}

function sourceFiles(source: Source, copiedFrom: ReadonlySet<string>): [TextFile, Document?][] {
  const specs = allSpecs(source);
  const items = [...source.instructions, ...specs];
  const documents = [
    source.configOrigin,
    ...items.map(({ origin }) => origin),
    ...source.overlays.flatMap(({ document }) => document ?? []),
  ];
  const assets = [
    ...specs.flatMap((spec) => spec.assets).filter((asset) => copiedFrom.has(asset.source)),
    ...source.scripts,
    ...source.overlays.filter(({ document }) => !document),
  ];
  const imported = items.flatMap(({ body }) =>
    body.flatMap(({ imported: path, text }) => (path ? { path, text } : [])),
  );
  const copied = assets.flatMap(({ source: path, content }) =>
    content.includes(0) ? [] : { path, text: decoded(content) },
  );
  return [
    ...documents.map((document): [TextFile, Document] => [document.file, document]),
    ...[...imported, ...copied].map((file): [TextFile] => [file]),
  ];
}

function textOf(output: Output): string {
  if (output.type === "entry") return JSON.stringify(output.value);
  if (output.type === "block") return output.text;
  return typeof output.content === "string" ? output.content : decoded(output.content);
}

/** `isPublished` says that the outputs go to other people, whether or not git tracks them. */
export function findCopiedSecrets(
  { root, source, outputs }: Pick<Build, "root" | "source" | "outputs">,
  isPublished = false,
): Diagnostic[] {
  const copiedFrom = new Set(outputs.flatMap(({ from }) => from.map(({ path }) => path)));
  const found = sourceFiles(source, copiedFrom).flatMap(([file, document]) => {
    const secrets = secretsOf(file, document);
    return secrets.length > 0 ? [{ file, secrets }] : [];
  });
  if (found.length === 0) return [];
  // This only narrows the search, so the start of each secret is enough. V8 refuses a pattern with a very long word.
  const starts = found.flatMap(({ secrets }) => secrets.map((text) => text.slice(0, SEARCHED_LENGTH)));
  const anySecret = new RegExp(starts.map((text) => text.replace(/[^\w\s]/g, "\\$&")).join("|"));
  const copies = outputs.flatMap((output) => {
    const text = textOf(output);
    if (!anySecret.test(text) || (output.type === "file" && output.link)) return [];
    return { path: output.path, real: collect([], () => realPathIn(root, output.path)) ?? output.path, text };
  });
  const ignored = isPublished
    ? undefined
    : ifGitWorks(() => ignoredByGit(root, unique(copies.map(({ real }) => real))));
  return found.flatMap(({ file, secrets }) =>
    secrets.flatMap((secret) => {
      const paths = unique(
        copies.flatMap(({ path, real, text }) => (text.includes(secret) && !ignored?.has(real) ? path : [])),
      );
      if (paths.length === 0) return [];
      const named =
        paths.length > FILES_NAMED ? [...paths.slice(0, FILES_NAMED), `${paths.length - FILES_NAMED} more`] : paths;
      const start = Math.max(file.text.indexOf(secret), 0);
      return (isPublished ? error : warning)(
        "AGF504",
        // The cache stores the text that a diagnostic quotes.
        { file: { path: file.path, text: withoutSecrets(file.text) }, start, end: start + secret.length },
        `this looks like a credential, and it is copied to ${listWords(named)}, which ${isPublished ? "you publish" : "git does not ignore"}`,
        file.path.startsWith(`${PACKS_FOLDER}/`)
          ? "If it is real, tell the pack's author. To remove it from your copy, edit this file and run `agf adopt --apply`."
          : "Refer to a variable such as `${TOKEN}`, or move the value to `.agnostic-ai/local/`. Rotate it if it was ever committed.",
      );
    }),
  );
}
