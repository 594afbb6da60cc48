/** The plugin or the scripts by which a tool that has no file for hooks reaches the adapter's dispatcher. */
import { posix } from "node:path";
import type { Contributor } from "../../ir/output.ts";
import type { Emission } from "../emission.ts";
import { adapterPath, addAdapter, codeMarker, type Host } from "./adapter.ts";
import { addFileOnce } from "./outputs.ts";

export function addRunner(emission: Emission, host: Host, from: Contributor[], event: string): void {
  const { target, layout } = host;
  if (!layout.runner) return;
  const { file, text } = layout.runner;
  const marker = codeMarker(emission);
  addAdapter(emission, host, from);
  const code = text
    .replace("__TOOL__", target.id)
    .replace("__ADAPTER__", posix.relative(posix.dirname(file), adapterPath(layout.adapter)));
  const isScript = code.startsWith("#!");
  const content = () => (isScript ? code.replace("\n", () => `\n${marker.replace("//", "#")}`) : marker + code);
  addFileOnce(emission, target, file.replace("EVENT", event), from, content, isScript);
}
