/** What `verify` tells a verifier about one target's set-up. */
import { createHash } from "node:crypto";
import { supportOf } from "../../capabilities/support.ts";
import type { Target } from "../emit/target.ts";
import type { EntryOutput, Output } from "../ir/output.ts";
import { allSpecs, goesTo, type Item } from "../ir/source.ts";
import { canonical } from "../plan/slot.ts";
import type { Build } from "../project/build.ts";
import { type Value, valueAt } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import { viewFor } from "./views.ts";

/** The entry of the target's settings file that names its model, with that name. */
export function configuredModel(
  outputs: readonly Output[],
  { settings, capabilities }: Target,
): { name: string; entry: EntryOutput } | undefined {
  const key = capabilities.kinds.settings?.keys?.model?.split(".");
  for (const entry of outputs) {
    if (!key || entry.type !== "entry" || entry.path !== settings?.file) continue;
    const name =
      entry.at.every((step, index) => step === key[index]) && valueAt(entry.value, key.slice(entry.at.length));
    if (name && typeof name === "string") return { name, entry };
  }
  return undefined;
}

/** Latin-1 keeps every byte. A file with a NUL is no text, and its line ends are data. */
export function withLineFeeds(content: string | Uint8Array): string {
  const bytes = Buffer.from(content).toString("latin1");
  return bytes.includes("\0") ? bytes : bytes.replaceAll("\r\n", "\n");
}

function contentOf(output: Output): string | Uint8Array {
  if (output.type === "entry") return canonical([output.at, output.value] as Value);
  return output.type === "file" ? output.content : output.text;
}

type Part = [name: string, content: string | Uint8Array];

/** A digest of the specs as this target sees them, and of its outputs. It holds no path of the machine. */
export function fingerprintOf(build: Build, target: Target): string {
  const { source, outputs } = build;
  const { id, capabilities } = target;
  const bodyOf = ({ body }: Item): string =>
    body
      .map(({ only, text }) => (only?.includes(id) === false ? "" : text))
      .join("")
      .trim();
  const specs = allSpecs(source)
    .filter((spec) => goesTo(spec, id) && supportOf(capabilities, spec.kind).level !== "unsupported")
    .map((spec): Part => {
      const { fields, verbatim } = viewFor(build, spec, target);
      const seen = JSON.parse(JSON.stringify([fields, verbatim, spec.extra, spec.scope, bodyOf(spec)]));
      return [`${spec.kind}:${spec.name}`, canonical(seen)];
    });
  const files = outputs
    .filter(({ targets }) => targets.includes(id))
    .map((output): Part => [output.path, contentOf(output)]);
  const hash = createHash("sha256");
  for (const part of [specs, files].flatMap((parts) => parts.toSorted(([a], [b]) => compareText(a, b))).flat()) {
    const bytes = withLineFeeds(part);
    hash.update(`${bytes.length}:${bytes}`, "latin1");
  }
  return `sha256:${hash.digest("hex")}`;
}
