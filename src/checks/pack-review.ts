/** What a user should know before a pack is installed: its specs, its cost, its gaps, and lint's security findings. */
import { TARGETS } from "../../targets/index.ts";
import { toTextFile } from "../disk/read.ts";
import type { Build } from "../driver/mode.ts";
import { LEFT_OUT_FEATURE } from "../emit/plugin-files.ts";
import { contextOf } from "../explain/context.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { packFolder, type SpecKind } from "../ir/kinds.ts";
import type { Contributor, Gap } from "../ir/output.ts";
import { allSpecs } from "../ir/source.ts";
import type { PackChange } from "../packs/plan.ts";
import { NativeProject } from "../read/project.ts";
import { treeOf } from "../read/tree.ts";
import { asBuffer } from "../store/content.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { entryOf } from "./catalog.ts";
import { checkFiles } from "./engine.ts";
import { masked } from "./mask.ts";
import { checkedSpec } from "./open/project.ts";
import type { Project } from "./project.ts";
import type { Problem } from "./rule.ts";
import { hiddenCharacters, scriptRisks } from "./rules/security.ts";

export interface PackReview {
  specs: { kind: SpecKind; name: string }[];
  /** What the whole pack adds to each tool's context at the start, without what its hooks and servers add. */
  costs: { target: string; tokens: number }[];
  /** The rest is only about the files that change. */
  gaps: Gap[];
  leftOut: Diagnostic[];
  /** An error stops the install, unless the user accepts its code. */
  findings: Diagnostic[];
}

const BYTES_PER_TOKEN = 4;

function costsOf(
  { root, outputs, targets, source }: Build,
  isOwn: (from: Contributor) => boolean,
): PackReview["costs"] {
  const files = outputs.flatMap((output) => (output.type === "file" && output.from.some(isOwn) ? output : []));
  const whole = new Map(files.filter(({ from }) => from.every(isOwn)).map((file) => [file.path, file]));
  const read = (path: string) => ({ content: Buffer.from(whole.get(path)?.content ?? ""), executable: false });
  return targets.map((target) => {
    // A file of the project, which is not among these, may keep this tool from reading another tool's file.
    const paths = [...whole.values()].flatMap((file) => (file.targets.includes(target.id) ? file.path : []));
    const project = new NativeProject(treeOf(root, paths, read), TARGETS);
    const parts = contextOf(project, target, undefined).parts.filter(({ when }) => when === "start");
    // A rule may be a part of an instruction file, which has the project's own text too.
    const shared = outputs.filter(
      (output) => !whole.has(output.path) && output.targets.includes(target.id) && !output.path.includes("/"),
    );
    const inlined = source.specs.rule.filter(
      ({ name, fields, scope }) =>
        !fields.globs &&
        !scope &&
        shared.some(({ from }) => from.some((one) => isOwn(one) && one.kind === "rule" && one.name === name)),
    );
    const sizes = [
      ...parts.map(({ bytes }) => bytes),
      ...inlined.flatMap(({ body }) => body.map(({ text }) => Buffer.byteLength(text))),
    ];
    const tokens = sizes.reduce((sum, size) => sum + size, 0) / BYTES_PER_TOKEN;
    return { target: target.id, tokens: Number(Math.ceil(tokens).toPrecision(2)) };
  });
}

/** A comment in the pack cannot silence a finding here, since the pack's author wrote it. */
function findingsOf(
  build: Build,
  layer: string,
  changed: ReadonlyMap<string, Uint8Array>,
  isChanged: (path: string) => boolean,
): Diagnostic[] {
  const { root, source, outputs, targets } = build;
  const drafts = build.drafts.filter((draft) => draft.layer === layer);
  const tree = treeOf(root, changed.keys(), (path) => ({
    content: asBuffer(changed.get(path) as Uint8Array),
    executable: false,
  }));
  const specs = allSpecs(source).filter((spec) => spec.layer === layer);
  const subjects = drafts.map((draft) =>
    checkedSpec(
      build,
      draft,
      specs.find(({ origin }) => origin === draft.document),
    ),
  );
  const project: Project = { tree, config: {}, source, outputs, global: false, tools: targets, natives: [], subjects };
  const inSpecs = subjects.flatMap((subject) => checkFiles([subject], project, {}));
  const inSkills = new Set(drafts.flatMap(({ assets }) => assets.map((asset) => asset.source)));
  const as = (
    code: "AGF501" | "AGF505",
    problems: Iterable<Problem>,
    severity = entryOf(code).severity,
  ): Diagnostic[] => Array.from(problems, (problem) => ({ ...problem, code, severity: problem.severity ?? severity }));
  const inFiles = [...changed].flatMap(([path, content]) => {
    // One stray byte must not hide a text from the checks.
    const isText = isMarkdownPath(path) || !content.subarray(0, 1024).includes(0);
    const file = collect([], () => toTextFile(path, content)) ?? (isText && { path, text: `${asBuffer(content)}` });
    if (!file) return [];
    return [
      ...as("AGF505", hiddenCharacters(file), "error"),
      ...(inSkills.has(path) ? [] : as("AGF501", scriptRisks(file, "a script"))),
    ];
  });
  const seen = new Set<string>();
  const isNew = ({ code, at, message }: Diagnostic): boolean =>
    seen.size < seen.add(`${code} ${at.file.path} ${at.start} ${message}`).size;
  return [...inFiles, ...inSpecs]
    .filter((finding) => isChanged(finding.at.file.path) && finding.severity !== "info" && isNew(finding))
    .map(masked);
}

/** `build` is that of the project with the change applied. */
export function reviewPack(build: Build, { name, before, after, files, grants }: PackChange): PackReview {
  const [folder, layer] = [`${packFolder(name)}/`, `pack:${name}`];
  const changed = new Map(files.flatMap((file) => (file.after ? [[folder + file.path, file.after] as const] : [])));
  const hasNewEntry = JSON.stringify(before?.parts) !== JSON.stringify(after?.parts);
  const isChanged = (path: string): boolean =>
    changed.has(path) ||
    grants.some((grant) => folder + grant.path === path) ||
    ((!before || hasNewEntry) && path.startsWith(folder));
  return {
    specs: allSpecs(build.source).flatMap((spec) => (spec.layer === layer ? { kind: spec.kind, name: spec.name } : [])),
    costs: costsOf(build, ({ path }) => path.startsWith(folder)),
    gaps: build.gaps.filter(
      ({ item, code, feature }) => code !== "AGF203" && feature !== LEFT_OUT_FEATURE && isChanged(item.path),
    ),
    leftOut: (build.source.leftOut ?? [])
      .filter(({ path }) => isChanged(path))
      .map(({ path, message, help }) => warning("AGF227", wholeFile(path), message, help)),
    findings: findingsOf(build, layer, changed, isChanged),
  };
}
