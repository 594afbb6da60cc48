/** Brings the project's real files into the probe, without any of the code that they hold. */
import type { Driver } from "../../../targets/probes.ts";
import type { Target } from "../../emit/target.ts";
import type { EntryOutput, Output } from "../../ir/output.ts";
import { allSpecs } from "../../ir/source.ts";
import { formatOf } from "../../plan/shared-file.ts";
import type { Build } from "../../project/build.ts";
import { openToolFiles } from "../../project/tool-files.ts";
import { loadsOf } from "../../read/loads.ts";
import type { NativeProject } from "../../read/project.ts";
import type { Tree } from "../../read/tree.ts";
import { valueAt } from "../../syntax/data.ts";
import type { MarkedBuild } from "../marked/build.ts";
import type { Subject } from "../marked/source.ts";
import type { FileFault } from "../verdict.ts";
import { OutputCheck, readSharedFile } from "./outputs.ts";
import { isTextFile, withProjectTexts } from "./texts.ts";

export interface OnDisk {
  /** What the client's temporary project is made of. */
  outputs: Output[];
  /** What is wrong with a subject in the project's files. `copies` is how many the client has sent, if it was tried. */
  faultOf(subject: Subject, copies: number | undefined): FileFault | undefined;
}

export function openProjectFiles({ root, source }: Build): NativeProject {
  const scopes = allSpecs(source).flatMap((spec) => (spec.kind === "rule" && spec.fields.scope) || spec.scope || []);
  return openToolFiles(root, scopes);
}

/** The outputs, with the project's own values for the settings that turn items on or off. */
function withSwitches(outputs: Output[], tree: Tree, { id }: Target, { switches = {} }: Driver): Output[] {
  const entries = Object.entries(switches).flatMap(([path, keys]) => {
    const data = readSharedFile(tree, path) ?? {};
    return keys.flatMap((key): EntryOutput[] => {
      const at = key.split(".");
      const found = valueAt(data, at);
      if (found === undefined) return [];
      // A pattern with the project's absolute path has to match in the temporary project too.
      const value = JSON.parse(JSON.stringify(found).replaceAll(`"${tree.root}/`, '"**/'));
      return [{ type: "entry", path, format: formatOf(path), at, mode: "key", value, targets: [id], from: [] }];
    });
  });
  const isReplaced = (output: Output): boolean =>
    output.type === "entry" &&
    entries.some(({ path, at }) => path === output.path && at.every((step, index) => step === output.at[index]));
  return [...outputs.filter((output) => !isReplaced(output)), ...entries];
}

export function onDisk(real: Build, marked: MarkedBuild, files: NativeProject, target: Target, driver: Driver): OnDisk {
  const [{ tree }, loads] = [files, loadsOf(files, target)];
  const { outputs, absentFrom } = withProjectTexts(real, marked, target, { tree, loads });
  const check = new OutputCheck(real, marked, target, tree, loads);
  const hiders = new Map(
    loads.flatMap(({ item, skipped }) => (skipped?.reason === "shadowed" ? [[item.file.path, skipped.by]] : [])),
  );

  const planned = new Set(real.outputs.map(({ path }) => path));
  const hidden = marked.outputs
    .filter(isTextFile)
    .filter(({ path, targets }) => targets.includes(target.id) && !planned.has(hiders.get(path) ?? path));

  /** The client has judged the instruction and rule files itself, so this only explains what it did not send. */
  function whyUnsent(subject: Subject): FileFault | undefined {
    const path = absentFrom.get(subject);
    if (path)
      return {
        path,
        note: `\`${path}\` ${tree.has(path) ? "does not hold its text" : "does not exist"}`,
        isCertain: true,
      };
    const file = hidden.find(({ content }) => String(content).includes(subject.mark));
    const by = file && hiders.get(file.path);
    return by
      ? { path: by, note: `the client reads \`${by}\` in place of \`${file.path}\``, isCertain: true }
      : undefined;
  }
  return {
    outputs: withSwitches(outputs, tree, target, driver),
    faultOf: (subject, copies) => check.faultOf(subject) ?? (copies ? undefined : whyUnsent(subject)),
  };
}
