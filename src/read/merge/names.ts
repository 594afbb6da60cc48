/** Gives each native item the name of its spec. Two files of one place are two items, however alike their names are. */
import { groupBy, unique } from "../../syntax/data.ts";
import { foldName } from "../../syntax/file-names.ts";
import type { NativeItem } from "../item.ts";
import { calledName, identityOf } from "../loads.ts";
import { keyOf } from "./group.ts";

export interface Naming {
  name: string;
  /** The copies of one item have the same key. */
  key: string;
  /** The item whose name differs only in letter case. A new name is no way out, since people call it by this one. */
  twin?: NativeItem;
}

function plainNaming(item: NativeItem): Naming {
  const name = calledName(item);
  return { name, key: keyOf({ ...item, name }) };
}

function depthOf({ file }: NativeItem): number {
  return file.name.split("/").length;
}

/** Whether items of one name are several: one place has two files, or they lie in subfolders of different names. */
function areSeveral(namesakes: readonly NativeItem[]): boolean {
  const hasTwoFiles = (items: readonly NativeItem[]): boolean => unique(items.map(({ file }) => file.name)).length > 1;
  const rulesInFolders = namesakes.filter((item) => item.kind === "rule" && depthOf(item) > 1);
  return hasTwoFiles(rulesInFolders) || [...groupBy(namesakes, ({ file }) => file.at).values()].some(hasTwoFiles);
}

/** The name that one of several namesakes should get. The first keeps a name by which its tool calls it. */
function wantedName(item: NativeItem, [first, ...others]: readonly NativeItem[]): string {
  const isRival = (other: NativeItem): boolean => identityOf(item.target, other) === identityOf(item.target, item);
  const keepsName = item.kind === "command" || (item === first && item.kind !== "rule" && others.some(isRival));
  return keepsName ? calledName(item) : item.file.name.replaceAll("/", "-");
}

export function nameItems(items: readonly NativeItem[]): (item: NativeItem) => Naming {
  const byKey = groupBy(items, (item) => plainNaming(item).key);
  const crowded = new Map([...byKey].filter(([, namesakes]) => areSeveral(namesakes)));
  const used = new Set([...byKey.keys()].filter((key) => !crowded.has(key)));
  const given = new Map<string, Naming>();
  for (const [plainKey, namesakes] of crowded) {
    const files = [...groupBy(namesakes, ({ file }) => file.name).values()]
      .map(([item]) => item as NativeItem)
      .sort((a, b) => depthOf(a) - depthOf(b));
    for (const item of files) {
      const wanted = wantedName(item, files);
      // A tool with subfolders of commands tells `git:commit` from `git-commit`.
      const keyFor = (name: string): string => keyOf({ ...item, name }) + (name.includes(":") ? "\nnested" : "");
      let name = wanted;
      for (let count = 2; used.has(keyFor(name)); count++) name = `${wanted}-${count}`;
      const isTwin = (other: NativeItem): boolean =>
        other !== item && foldName(other.file.name) === foldName(item.file.name);
      const twin = name !== wanted && item.kind !== "rule" ? files.find(isTwin) : undefined;
      used.add(keyFor(name));
      given.set(`${plainKey}\n${item.file.name}`, { name, key: keyFor(name), twin });
    }
  }
  return (item) => {
    const plain = plainNaming(item);
    return given.get(`${plain.key}\n${item.file.name}`) ?? plain;
  };
}
