/** Writes policy files, which hold permission rules in a tool's own language. */
import { error, warning } from "../../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { Contributor } from "../../ir/output.ts";
import { asList, isFields, type KeyPath, unique, valueAt } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import type { Emission } from "../emission.ts";
import { markerFor } from "../emission.ts";
import type { Target } from "../target.ts";
import type { PolicyLayout } from "./layout.ts";
import { addEntry, addFileOnce } from "./outputs.ts";
import { textIn } from "./scripts.ts";

export interface PolicyText {
  text: string;
  from: Contributor;
}

function settingsFrom(name: string, path: string): Contributor {
  return { kind: "settings", name, path };
}

/** The rules that the user wrote in the tool's terms: the config's, then its file's; or else the overlay's. */
function ownPolicies(
  { source, diagnostics }: Emission,
  { id }: Target,
  own: NonNullable<PolicyLayout["own"]>,
): PolicyText[] {
  const overlay = (name: string) => source.overlays.find(({ path }) => path === name)?.document;
  const read = (document: Document | undefined, path: KeyPath): PolicyText[] =>
    asList(valueAt(document?.data, path) ?? undefined).flatMap((policy, index) => {
      if (!document) return [];
      const text = own.write(isFields(policy) ? policy : {});
      if (typeof text === "string") return [{ text, from: settingsFrom("exec-policies", document.file.path) }];
      const at = document.locate([...path, index, text.key]);
      diagnostics.push(
        error("LINT036", at, `\`${text.key}\` of an exec policy is wrong`, `It must be ${text.expected}.`),
      );
      return [];
    });
  const file = (document: Document | undefined) => read(document, [document?.data.items ? "items" : "exec-policies"]);
  const given = [
    ...read(source.configOrigin, ["outputs", id, "exec-policies"]),
    ...file(overlay(`exec-policies-file:${id}`)),
  ];
  const fallback = overlay(own.overlay);
  if (given.length === 0) return file(fallback);
  if (fallback) {
    const message = "the exec policies in this overlay are not used, since the config gives its own";
    diagnostics.push(
      warning("AGF016", fallback.locate([]), message, "Move them into the config, and delete this file."),
    );
  }
  return given;
}

export function emitPolicies(emission: Emission, target: Target, policy: PolicyLayout, derived: PolicyText[]): void {
  const add = (path: string, rules: PolicyText[]): void => {
    if (rules.length === 0) return;
    const marker = markerFor(emission, [target], SOURCE_FOLDER, "hash");
    const from = rules.map((rule) => rule.from);
    addFileOnce(emission, target, path, from, () => marker + unique(rules.map(({ text }) => text)).join("\n"));
  };
  const { own, enable } = policy;
  const isJoined = emission.source.config.outputs?.[target.id]?.["exec-policies-from-permissions"] === true && own;
  if (!isJoined) add(policy.file, derived);
  if (own) {
    const rules = [...ownPolicies(emission, target, own), ...(isJoined ? derived : [])];
    const header = emission.source.overlays.find(({ path }) => path === own.headerOverlay);
    // Text that is not a comment would stop the tool from starting.
    const text = (header ? textIn(header) : "")
      .trim()
      .replaceAll("\r", "")
      .replace(/^(?=[^#\n])/gm, "# ");
    const first =
      header && text && rules.length > 0 ? [{ text: `${text}\n`, from: settingsFrom(header.path, header.source) }] : [];
    add(own.file, [...first, ...rules]);
  }
  const from = derived[0]?.from;
  if (!from || !enable || !target.settings) return;
  for (const item of enable.items) addEntry(emission, target, target.settings, [from], "item", enable.at, item);
}
