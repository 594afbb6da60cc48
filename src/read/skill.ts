import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { IDENTITY_FIELDS } from "../ir/fields.ts";
import type { Asset } from "../ir/source.ts";
import { type Fields, isFields, valueAt } from "../syntax/data.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { folderOf, type NativeFile } from "./classify.ts";
import { checkedValue, holds, type Reading, without } from "./item.ts";
import { pathsUnder, type Tree, textOf } from "./tree.ts";

export const MANUAL = "disable-model-invocation";

/** The other files of a skill's folder. Refuses one that cannot be read. */
export function readAssets(tree: Tree, skillFile: string): Asset[] {
  const folder = folderOf({ path: skillFile });
  return pathsUnder(tree, folder)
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
