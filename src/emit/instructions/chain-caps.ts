/** A cap on instructions holds for a whole chain: the root file, and each folder's file down to where the tool starts. */
import { posix } from "node:path";
import type { Cap } from "../../../capabilities/types.ts";
import type { FileOutput, Output } from "../../ir/output.ts";
import { wholeFile } from "../../syntax/text.ts";
import type { Emission } from "../emission.ts";
import { activationOf } from "./activation.ts";

function sizeOf(content: FileOutput["content"], { unit }: Cap): number {
  return unit === "bytes" ? Buffer.byteLength(content) : content.length;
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
      loss: `it takes ${cap.limit.toLocaleString("en")} ${cap.unit} of always-on rules, and ${cap.loss}`,
      help: "Move text into skills, or leave this tool out of some rules with `targets-exclude`.",
    });
  }
}

export function checkChainCaps(emission: Emission, outputs: readonly Output[]): void {
  checkRuleTotals(emission, outputs);
  for (const { id, capabilities, instructions, settings } of emission.targets) {
    const { caps, nested = [] } = capabilities.kinds.instructions ?? {};
    const cap = caps?.file;
    if (!cap || !instructions) continue;
    const raised = outputs.find(
      (output) => output.type === "entry" && output.path === settings?.file && output.at[0] === cap.raisedBy,
    );
    const limit = raised?.type === "entry" && typeof raised.value === "number" ? raised.value : cap.limit;
    const isLoaded = (output: Output): output is FileOutput =>
      output.type === "file" &&
      output.targets.includes(id) &&
      (output.path === instructions.file || nested.some((name) => output.path.endsWith(`/${name}`)));
    const files = new Map(
      outputs.filter(isLoaded).map((file) => [file.path === instructions.file ? "." : posix.dirname(file.path), file]),
    );
    const sizeDownTo = (folder: string): number =>
      sizeOf(files.get(folder)?.content ?? "", cap) + (folder === "." ? 0 : sizeDownTo(posix.dirname(folder)));
    for (const [folder, { path, from }] of files) {
      const size = sizeDownTo(folder);
      const item = from[0];
      if (!item || size <= limit || (folder !== "." && sizeDownTo(posix.dirname(folder)) > limit)) continue;
      const raise = cap.raisedBy ? `, or raise \`${cap.raisedBy}\` under \`x-${id}\` in a settings spec` : "";
      emission.gaps.push({
        code: "AGF206",
        target: id,
        feature: "instructions.file",
        item,
        at: () => wholeFile(item.path),
        subject: `${size} ${cap.unit} down to ${path}`,
        loss: `it takes ${limit.toLocaleString("en")} ${cap.unit} of instructions, and ${cap.loss}`,
        help: `Move text into skills or rules with \`globs\`${raise}.`,
      });
    }
  }
}
