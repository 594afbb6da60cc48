/** Writes the config of a project whose sources stay where they are. */
import { type Config, PLACES_VERSION, type Place } from "../../ir/config.ts";
import { asList, canonical, type Fields, unique, type Value, withoutUndefined } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { editSpec, type KeyChange } from "../spec-file.ts";

/** What an adoption adds to the config. */
export interface ConfigAdditions {
  /** All targets, if they change. */
  targets?: string[];
  places: Place[];
  twins: string[][];
  unmanaged: string[];
  links: boolean;
  shareHooks: boolean;
}

const COMMENTS: Record<string, string> = {
  places: "Edit these files as before, then run `agf compile`. Of two versions of an item, the first is shared.",
  twins: "Copies that must stay equal.",
  links: "Link to a skill or an instruction file, in place of a copy.",
  sync: "Files that agf leaves as they are.",
};

function placeValue(place: Place): Value {
  return place.targets || place.items ? (withoutUndefined(place) as Fields) : (place.path ?? "");
}

function withMore(old: Value | undefined, more: readonly Value[]): Value[] | undefined {
  const all = new Map([...asList(old ?? undefined), ...more].map((value) => [canonical(value), value]));
  return more.length > 0 ? [...all.values()] : undefined;
}

function changesOf(added: ConfigAdditions, data: Fields, config: Config): KeyChange[] {
  const unmanaged = unique([...(config.sync?.unmanaged ?? []), ...added.unmanaged]);
  const changes: KeyChange[] = [
    [["version"], added.places.length > 0 ? PLACES_VERSION : undefined],
    [["targets"], added.targets],
    [["places"], withMore(data.places, added.places.map(placeValue))],
    [["twins"], withMore(data.twins, added.twins)],
    [["links"], added.links || undefined],
    [["share-hooks"], added.shareHooks || undefined],
    [["sync", "unmanaged"], added.unmanaged.length > 0 ? unmanaged : undefined],
  ];
  return changes.filter(([, value]) => value !== undefined);
}

/** A value on one line: `{ path: .cursor/rules/long.mdc, targets: [] }`. */
function inline(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const pairs = Object.entries(value).map(([key, inner]) => `${key}: ${inline(inner as Value)}`);
    return `{ ${pairs.join(", ")} }`;
  }
  // Any other text is quoted, since YAML could take it for a number, a flag or null.
  const isPlain = typeof value !== "string" || /^(?!(?:true|false|null|\.inf|\.nan)$)\.?[a-z][\w./-]*$/i.test(value);
  return isPlain ? String(value) : JSON.stringify(value);
}

function printKey([[key, inner], value]: KeyChange): string {
  const comment = COMMENTS[String(key)];
  const indent = inner ? "    " : "  ";
  const printed =
    Array.isArray(value) && key !== "targets"
      ? value.map((item) => `\n${indent}- ${inline(item)}`).join("")
      : ` ${inline(value as Value)}`;
  return `${comment ? `\n# ${comment}\n` : ""}${key}:${inner ? `\n  ${inner}:` : ""}${printed}\n`;
}

/** The config's new text. `origin` is the existing config, whose keys and comments stay. */
export function configText(origin: Document | undefined, config: Config, added: ConfigAdditions): string {
  const changes = changesOf(added, origin?.data ?? {}, config);
  return origin && origin.file.text.trim() !== "" ? editSpec(origin, changes) : changes.map(printKey).join("");
}

/** The text of a config without the keys for sources in place. */
export function withoutPlaces(origin: Document): string {
  const keys = ["places", "twins", "share-hooks", "share-literals"];
  return editSpec(
    origin,
    keys.map((key) => [[key], undefined]),
  );
}
