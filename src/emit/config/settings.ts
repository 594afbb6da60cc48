/**
 * Writes a tool's settings file (model, effort, the overlay, `outputs.<target>` and `x-<target>`), and copies the other
 * files under `overlays/`.
 */

import { KNOWN_IDS } from "../../../capabilities/ids.ts";
import { error, warning } from "../../ir/diagnostic.ts";
import type { Contributor } from "../../ir/output.ts";
import { goesTo, type Item } from "../../ir/source.ts";
import { type Fields, lookUp, mergeFields, type Value } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { wholeFile } from "../../syntax/text.ts";
import { suggest, suggestion } from "../../syntax/words.ts";
import { reportLeak } from "../cross-reads.ts";
import { type Emission, uses } from "../emission.ts";
import type { Target } from "../target.ts";
import { nativeFields, viewOf } from "../view.ts";
import { addSettings, defaultsOf, fieldsAt } from "./entries.ts";

/** The config or an overlay, as an item that outputs and gaps can name. */
function fileItem(origin: Document): Item {
  return { kind: "settings", name: origin.file.path, layer: "project", origin, body: [] };
}

/** One key of `outputs.<target>.config`, for a tool whose own names differ from the config's. */
function renamedSetting(emission: Emission, target: Target, path: string[], value: Value | undefined): Fields {
  const { configOrigin } = emission.source;
  const { config: { rename = {} } = {}, overlay } = target.settings ?? {};
  const name = path.at(-1) ?? "";
  const native = name === "model" ? name : lookUp(rename, name);
  if (native) return fieldsAt(native.split("."), value);
  if (native === null) {
    uses(emission, target, fileItem(configOrigin), "settings.user-only-keys", { field: path, subject: name });
    return {};
  }
  const known = [...Object.keys(rename), "model"];
  const help = suggestion(name, known, `Put the tool's other keys in \`overlays/${overlay?.name}\`.`);
  const message = `there is no key \`${path.join(".")}\``;
  emission.diagnostics.push(error("AGF001", configOrigin.locate(path, "key"), message, help));
  return {};
}

/** What `outputs.<target>.settings` and `.config` give. A tool takes at most one of the two. */
function configuredSettings(emission: Emission, target: Target): Fields {
  const { config, configOrigin } = emission.source;
  const layout = target.settings?.config;
  const parts = (["settings", "config"] as const).flatMap((key): Fields[] => {
    const given = config.outputs?.[target.id]?.[key];
    const path = ["outputs", target.id, key];
    if (!given) return [];
    if (layout?.key !== key) {
      const message = `agf does not implement \`${path.join(".")}\`, so it has no effect`;
      const help = `Use \`x-${target.id}\` in a settings spec.`;
      emission.diagnostics.push(warning("AGF203", configOrigin.locate(path, "key"), message, help));
      return [];
    }
    if (!layout.rename) return [given];
    return Object.entries(given).map(([name, value]) => renamedSetting(emission, target, [...path, name], value));
  });
  return parts.reduce(mergeFields, {});
}

/** Lowest first: a later entry for the same key wins when the outputs are merged. */
function emitSettingsOf(emission: Emission, target: Target): void {
  const { specs, overlays, configOrigin } = emission.source;
  const layout = target.settings;
  const overlay = overlays.find(({ path }) => path === layout?.overlay?.name)?.document;
  const views = specs.settings
    .filter((spec) => goesTo(spec, target.id) && target.capabilities.kinds.settings)
    .map((spec) => viewOf(emission, spec, target));
  const add = (item: Item, fields: Fields): void => {
    addSettings(emission, target, item, fields);
    // agf writes these hooks as they are, so a tool that also runs this one's hooks cannot skip them.
    for (const other of fields.hooks ? emission.targets : []) {
      if (other.capabilities.kinds.hook?.alsoRuns?.target === target.id)
        reportLeak(emission, other, item, layout?.file ?? "");
    }
  };

  if (overlay && !layout?.overlay?.wins) add(fileItem(overlay), overlay.data);
  for (const view of views) {
    for (const [key, value] of Object.entries(nativeFields(view, ["permissions", "protected"])))
      add(view.spec, fieldsAt(key.split("."), value));
  }
  add(fileItem(configOrigin), configuredSettings(emission, target));
  for (const { spec, verbatim, lose } of views) {
    if (layout && layout.takesNativeKeys !== false) add(spec, verbatim);
    else for (const key of Object.keys(verbatim)) lose("native-keys", key);
  }
  if (overlay && layout?.overlay?.wins) add(fileItem(overlay), overlay.data);
}

/** Runs after every other emitter, and puts its keys before theirs. */
export function addConstantSettings({ targets, outputs }: Emission): void {
  for (const { settings } of targets) {
    const first = settings?.constant && outputs.find(({ path }) => path === settings.file);
    if (first?.type !== "entry") continue;
    outputs.unshift(...defaultsOf(settings?.constant).map((entry) => ({ ...first, ...entry })));
  }
}

export function emitSettings(emission: Emission): void {
  for (const target of emission.targets) emitSettingsOf(emission, target);
}

/** Overlays that the guards read, records of agnostic-ai's, and files for people. */
const NEEDS_NO_TARGET = /exec-policies|\.hook-events\.json$|^\.|^readme/i;

/** Only a folder that is the tool's alone takes the files of `overlays/<id>/`. */
export function takesExtraFiles({ home, signs }: Target): boolean {
  return home !== undefined && signs.includes(home);
}

export function emitOverlays({ source, targets, outputs, diagnostics }: Emission): void {
  const merged = targets.flatMap(({ settings }) => settings?.overlay?.name ?? []);
  for (const { path, source: file, content, executable } of source.overlays) {
    const id = path.split(/[./]/)[0] ?? "";
    const target = targets.find((candidate) => candidate.id === id);
    const isForAnotherTool = !target && KNOWN_IDS.has(id);
    if (target && takesExtraFiles(target) && path.startsWith(`${id}/`)) {
      const from: Contributor[] = [{ kind: "settings", name: file, path: file }];
      const copy = target.home + path.slice(id.length);
      outputs.push({ type: "file", path: copy, content, executable, targets: [id], from });
    } else if (!merged.includes(path) && !isForAnotherTool && !NEEDS_NO_TARGET.test(path)) {
      const help = suggest(path, merged, "Remove it; docs/source.md lists the overlays.");
      diagnostics.push(warning("LINT051", wholeFile(file), "no target reads this overlay", help));
    }
  }
}
