/** Checks names and sizes against the limits of each tool, and reports what passes one. */

import { posix } from "node:path";
import { HEARSAY } from "../../capabilities/claims.ts";
import type { Cap, NamedKind } from "../../capabilities/types.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import type { Item } from "../ir/source.ts";
import { wholeFile } from "../syntax/text.ts";
import { addGap, type Emission } from "./emission.ts";
import { activationOf } from "./instructions/activation.ts";
import type { Target } from "./target.ts";

/** Reports a spec that the tool will drop because of its name. `kind` and `name` are those of the output. */
export function checkName(emission: Emission, target: Target, item: Item, kind: NamedKind, name: string): void {
  const rule = target.capabilities.names?.[kind];
  if (!rule) return;
  const isReserved = rule.reserved?.includes(rule.ignoresCase ? name.toLowerCase() : name);
  if (!isReserved && (rule.form?.pattern.test(name) ?? true)) return;
  const drops = `it ${rule.evidence === HEARSAY ? "is reported to drop" : "drops"} the ${nounOf(kind)}`;
  const loss = isReserved ? `${drops}, because that name is reserved` : `${drops} unless its name ${rule.form?.words}`;
  addGap(emission, target, item, { code: "AGF201", feature: `${item.kind}.name`, loss, help: "Rename it." });
}

/** The size in the unit of the cap. */
export function sizeOf(content: FileOutput["content"], { unit }: Cap): number {
  return unit === "bytes" ? Buffer.byteLength(content) : content.length;
}

/** Reports a value that exceeds a target's cap. Returns the value, shortened if the tool would otherwise drop the spec. */
export function capped(
  emission: Emission,
  target: Target,
  item: Item,
  kind: ItemKind,
  part: string,
  value: string,
): string {
  const cap = target.capabilities.kinds[kind]?.caps?.[part];
  // A UTF-16 unit is at most three bytes.
  if (!cap || value.length * 3 <= cap.limit) return value;
  const size = sizeOf(value, cap);
  if (size <= cap.limit) return value;
  const loss = `it allows ${cap.limit.toLocaleString("en")} ${cap.unit} for a ${part}, and ${cap.loss}`;
  addGap(emission, target, item, {
    code: "AGF206",
    feature: `${kind}.${part}`,
    loss,
    help: `Shorten the ${part}.`,
    subject: `${size} ${cap.unit}`,
  });
  return cap.cut ? `${value.slice(0, cap.limit - 1).replace(/[\ud800-\udbff]$/, "")}…` : value;
}

/** Some tools have one cap for all the rules that they load at the start. */
function checkRuleTotals({ targets, source, gaps }: Emission, outputs: readonly Output[]): void {
  for (const { id, capabilities, rules } of targets) {
    const cap = capabilities.kinds.rule?.caps?.file;
    if (!cap?.total || !rules) continue;
    const alwaysOn = source.specs.rule.filter(({ fields, scope }) => activationOf(fields, scope).mode === "always");
    const paths = new Set(alwaysOn.map(({ origin }) => origin.file.path));
    const files = outputs.flatMap((output) => {
      const [item] = output.from;
      const counts =
        output.type === "file" && output.path.startsWith(`${rules.folder}/`) && item && paths.has(item.path);
      return counts ? { item, size: sizeOf(output.content, cap) } : [];
    });
    const total = files.reduce((sum, { size }) => sum + size, 0);
    const [largest] = files.sort((a, b) => b.size - a.size);
    // A file that passes the cap alone is reported where it is written.
    if (!largest || total <= cap.limit || largest.size > cap.limit) continue;
    gaps.push({
      code: "AGF206",
      target: id,
      feature: "rule.file",
      item: largest.item,
      at: () => wholeFile(largest.item.path),
      subject: `${total} ${cap.unit} in all`,
      loss: `it allows ${cap.limit.toLocaleString("en")} ${cap.unit} of always-on rules, and ${cap.loss}`,
      help: "Move text into skills, or leave this tool out of some rules with `targets-exclude`.",
    });
  }
}

function contentOf(output: Output | undefined): FileOutput["content"] {
  return output?.type === "file" ? output.content : output?.type === "block" ? output.text : "";
}

/** The cap's limit, or the value that one of `outputs` gives to the setting that raises it. */
export function raisedLimit({ settings }: Target, cap: Cap, outputs: readonly Output[]): number {
  const raised = outputs.find(
    (output) => output.type === "entry" && output.path === settings?.file && output.at[0] === cap.raisedBy,
  );
  return raised?.type === "entry" && typeof raised.value === "number" ? raised.value : cap.limit;
}

/** A cap on instructions applies to each file, or to a chain: the root file, and each folder's file down to where the tool starts. */
export function checkChainCaps(emission: Emission, outputs: readonly Output[]): void {
  checkRuleTotals(emission, outputs);
  for (const target of emission.targets) {
    const { id, capabilities, instructions } = target;
    const { caps, nested = [] } = capabilities.kinds.instructions ?? {};
    const cap = caps?.file;
    if (!cap || !instructions) continue;
    const limit = raisedLimit(target, cap, outputs);
    const isLoaded = ({ type, path, targets }: Output): boolean =>
      type !== "entry" &&
      targets.includes(id) &&
      (path === instructions.file || nested.some((name) => path.endsWith(`/${name}`)));
    const files = new Map(
      outputs.filter(isLoaded).map((file) => [file.path === instructions.file ? "." : posix.dirname(file.path), file]),
    );
    const sizeDownTo = (folder: string): number =>
      sizeOf(contentOf(files.get(folder)), cap) +
      (folder === "." || cap.perFile ? 0 : sizeDownTo(posix.dirname(folder)));
    for (const [folder, { path, from }] of files) {
      const size = sizeDownTo(folder);
      const item = from[0];
      const isReportedAbove = !cap.perFile && folder !== "." && sizeDownTo(posix.dirname(folder)) > limit;
      if (!item || size <= limit || isReportedAbove) continue;
      const raise = cap.raisedBy ? `, or raise \`${cap.raisedBy}\` under \`x-${id}\` in a settings spec` : "";
      emission.gaps.push({
        code: "AGF206",
        target: id,
        feature: "instructions.file",
        item,
        at: () => wholeFile(item.path),
        subject: `${size} ${cap.unit} ${cap.perFile ? "in" : "down to"} ${path}`,
        loss: `it allows ${limit.toLocaleString("en")} ${cap.unit} of instructions, and ${cap.loss}`,
        help: `Move text into skills or rules with \`globs\`${raise}.`,
      });
    }
  }
}
