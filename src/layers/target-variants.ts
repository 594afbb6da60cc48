/** Helpers for the variants of a target: the personal one of the local layer, and the user-level one of the home source. */

import type { Capabilities } from "../../capabilities/types.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { BlockOutput, FileOutput, Gap } from "../ir/output.ts";

/** Why a variant of a target supports less than the target does in a project. */
export type Loss = Pick<Gap, "loss" | "cause"> & { help?: string };

/** The tool's facts, with less support for one kind than it has in a project. */
export function withSupport(
  capabilities: Capabilities,
  kind: ItemKind,
  level: "degraded" | "unsupported",
  loss: Loss,
): Capabilities {
  const facts = capabilities.kinds[kind];
  if (!facts || facts.support.level === "unsupported") return capabilities;
  const support = { level, ...loss, evidence: capabilities.evidence };
  return { ...capabilities, kinds: { ...capabilities.kinds, [kind]: { ...facts, support } } };
}

/** People write in their own instruction files by hand, so agf takes only a block of one. */
export function asBlock({ path, targets, from, content }: FileOutput): BlockOutput {
  return { type: "block", path, targets, from, comment: "html", position: "end", text: String(content) };
}
