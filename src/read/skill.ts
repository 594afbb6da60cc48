import { posix } from "node:path";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { IDENTITY_FIELDS } from "../ir/fields.ts";
import type { Asset } from "../ir/source.ts";
import { type Fields, isFields, unique, valueAt } from "../syntax/data.ts";
import { MAY_BE_NEEDED } from "../syntax/junk.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { folderOf, type NativeFile } from "./classify.ts";
import { checkedValue, holds, type Reading, without } from "./item.ts";
import { ignoredAmong, pathsUnder, type Tree, textOf } from "./tree.ts";

export const MANUAL = "disable-model-invocation";

/** The tree leaves out a file such as `nginx.conf.orig`. If the skill gives its path, it is no leftover. */
function mentionedLeftovers(tree: Tree, skillFile: string, folder: string): string[] {
  const text = collect([], () => textOf(tree, skillFile))?.text ?? "";
  if (!/\.(?:orig|rej|bak)\b/.test(text)) return [];
  const paths = unique((text.match(/[\w./-]+/g) ?? []).map((word) => posix.join(folder, word.replace(/\.+$/, ""))));
  const found = paths.filter(
    (path) => path.startsWith(`${folder}/`) && MAY_BE_NEEDED.test(posix.basename(path)) && tree.has(path),
  );
  const ignored = ignoredAmong(tree, found);
  return found.filter((path) => !ignored.includes(path));
}

/** The other files of a skill's folder. Refuses one that cannot be read. */
export function readAssets(tree: Tree, skillFile: string): Asset[] {
  const folder = folderOf({ path: skillFile });
  return [...pathsUnder(tree, folder), ...mentionedLeftovers(tree, skillFile, folder)]
    .filter((path) => path !== skillFile)
    .map((source) => ({ path: source.slice(folder.length + 1), source, ...tree.bytes(source) }));
}

/** Whether `wanted` is a part of `data`, at any depth. */
function contains(data: Fields, wanted: Fields): boolean {
  return Object.entries(wanted).every(([key, value]) => {
    const found = valueAt(data, [key]);
    return isFields(value) ? isFields(found) && contains(found, value) : found === value;
  });
}

/** Skills have one format in all tools, which is the source's. */
export function readSkill(tree: Tree, file: NativeFile, target: Target, data: Fields): Reading & { assets: Asset[] } {
  const reading: Reading = { fields: {}, own: {}, spelled: {} };
  for (const [key, value] of Object.entries(data)) {
    if (value === undefined || value === null || value === "" || key === "__proto__") continue;
    const meansOther = Object.hasOwn(IDENTITY_FIELDS, key) || key === "workspaces";
    (meansOther || checkedValue("skill", key, value) === undefined ? reading.own : reading.fields)[key] = value;
  }
  const manual = target.skills?.manual;
  if (manual && holds(data, manual))
    reading.fields = { ...without(reading.fields, Object.keys(manual)), [MANUAL]: true };
  let assets = readAssets(tree, file.path);
  const sidecar = target.skills?.sidecar;
  const found = assets.find(({ path }) => path === sidecar?.path);
  const settings = found && collect([], () => parseYaml(textOf(tree, found.source)).data);
  if (sidecar && settings && contains(settings, sidecar.manual)) {
    reading.fields[MANUAL] = true;
    if (holds(sidecar.manual, settings)) assets = assets.filter((asset) => asset !== found);
  }
  return { ...reading, assets };
}
