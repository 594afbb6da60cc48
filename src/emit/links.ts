/** For `links: true`: decides which copies can be symbolic links. */
import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../capabilities/dialect.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import type { Spec } from "../ir/source.ts";
import { canonical, type Fields } from "../syntax/data.ts";
import { parseMarkdownDocument } from "../syntax/frontmatter.ts";
import { contributor, type Emission, idsOf } from "./emission.ts";
import type { Target } from "./target.ts";
import { textFor } from "./text.ts";

/** A link is committed, so what it leads to must be in every clone. A pack's files are not. */
function isInRepository({ layer, origin }: Spec): boolean {
  return !layer.startsWith("pack:") && layer !== "local" && !origin.file.path.startsWith("../");
}

/** The keys whose values a copy may translate. Any other value differs from its source only in spelling. */
const TRANSLATED_KEYS = ["name", "description", "model", "effort"];

function hasSameFields(source: Fields, copy: Fields, targets: readonly Target[]): boolean {
  const toleratesKeys = targets.every(({ capabilities }) => capabilities.kinds.skill?.toleratesKeys);
  return Object.keys({ ...source, ...copy }).every((key) => {
    if (copy[key] === undefined) return source[key] === undefined || (toleratesKeys && !readsKey(targets, key));
    return TRANSLATED_KEYS.includes(key) ? canonical(source[key]) === canonical(copy[key]) : key in source;
  });
}

function readsKey(targets: readonly Target[], key: string): boolean {
  return targets.some(({ capabilities }) => capabilities.kinds.skill?.keys?.[key] !== undefined);
}

/** What a copy of a skill would hold. */
interface SkillCopy {
  folder: string;
  targets: readonly Target[];
  fields: Fields;
  body: string;
}

/**
 * Adds a link to a skill's own folder, if the tools would read there just what the copy says. Returns false if they
 * need the copy: for example, the text has a fence, or a strict parser would reject the frontmatter.
 */
export function addSkillLink(emission: Emission, spec: Spec, { folder, targets, fields, body }: SkillCopy): boolean {
  const { file } = spec.origin;
  // A reader has put a tool's own file into the source's terms, and the link shows the file as it is.
  const { data, repairs, body: written, bodyStart } = spec.inPlace ? parseMarkdownDocument(file) : spec.origin;
  const isPlain =
    posix.basename(file.path) === "SKILL.md" &&
    file.text.startsWith("---\n") &&
    !file.hasBom &&
    repairs.length === 0 &&
    body === textFor([{ text: written, offset: bodyStart }], "");
  if (!isPlain || !isInRepository(spec) || !hasSameFields(data, fields, targets)) return false;
  emission.outputs.push({
    type: "file",
    path: `${folder}/SKILL.md`,
    content: file.text,
    executable: false,
    targets: idsOf(targets),
    from: [contributor(spec)],
    link: { path: folder, target: posix.dirname(file.path) },
  });
  return true;
}

/**
 * Where instruction files in one folder have the same text, one stays a file and the others link to it. That one is
 * the hand-written file, or else `AGENTS.md`. A file in another folder stays a copy, since a hosted service that
 * reads it there may not follow links.
 */
export function linkInstructionFiles({ source, targets }: Emission, outputs: Output[]): Output[] {
  const names = new Set(targets.map(({ instructions }) => instructions?.file));
  const isInstructions = (output: Output): output is FileOutput & { content: string } =>
    output.type === "file" && typeof output.content === "string" && names.has(posix.basename(output.path));
  const isCommon = ({ path }: Output): number => Number(posix.basename(path) === COMMON_INSTRUCTIONS_FILE);
  const keyOf = (path: string, text: string): string => `${posix.dirname(path)}\0${text}`;
  const generated = outputs.filter(isInstructions).sort((a, b) => isCommon(a) - isCommon(b));
  const handWritten = [...source.instructions, ...source.specs.rule].map(({ origin }) => origin.file);
  // A later entry wins.
  const originals = new Map([
    ...generated.map(({ path, content }) => [keyOf(path, content), path] as const),
    ...handWritten.map(({ path, text }) => [keyOf(path, text), path] as const),
  ]);
  const linked = outputs.map((output) => {
    const target = isInstructions(output) && originals.get(keyOf(output.path, output.content));
    return target && target !== output.path ? { ...output, link: { path: output.path, target } } : output;
  });
  // `compile -t` must write the original for each tool that reads it through a link.
  const readers = new Map<string, string[]>();
  for (const output of linked) {
    const target = output.type === "file" && output.link?.target;
    if (target) readers.set(target, [...(readers.get(target) ?? []), ...output.targets]);
  }
  return linked.map((output) => {
    const more = readers.get(output.path)?.filter((id) => !output.targets.includes(id)) ?? [];
    return more.length > 0 ? { ...output, targets: [...output.targets, ...new Set(more)] } : output;
  });
}
