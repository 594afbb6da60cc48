/** Answers questions about one target of a build: how it sees a spec, and which model it is given. */

import type { Build } from "../driver/mode.ts";
import { newEmission } from "../emit/emission.ts";
import { formOf, type HookForm } from "../emit/guards/hook-form.ts";
import { hostsOf } from "../emit/guards/hooks.ts";
import type { Target } from "../emit/target.ts";
import { type View, viewOf } from "../emit/view.ts";
import type { SpecKind } from "../ir/kinds.ts";
import type { EntryOutput, Output } from "../ir/output.ts";
import type { Spec } from "../ir/source.ts";
import { valueAt } from "../syntax/data.ts";

export function viewFor<Kind extends SpecKind>(
  { source, targets }: Build,
  spec: Spec<Kind>,
  target: Target,
): View<Kind> {
  return viewOf(newEmission(source, targets), spec, target);
}

/** The event and matcher that a hook has in a target. Undefined if the target has no hooks. */
export function hookFormFor(build: Build, spec: Spec<"hook">, target: Target): HookForm | undefined {
  const hosts = hostsOf(build);
  const host = hosts.find((candidate) => candidate.target === target);
  return host && formOf(viewFor(build, spec, target), host, hosts);
}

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

/** Replaces CRLF with LF. Latin-1 keeps every other byte. A file with a NUL byte is binary, and is not changed. */
export function withLineFeeds(content: string | Uint8Array): string {
  const bytes = Buffer.from(content).toString("latin1");
  return bytes.includes("\0") ? bytes : bytes.replaceAll("\r\n", "\n");
}
