/** The project as the rules see it. A spec of the source and a native file have the same shape here. */

import type { FileSchema, SchemaKind } from "../../capabilities/schemas/types.ts";
import type { Target } from "../emit/target.ts";
import type { Config } from "../ir/config.ts";
import type { Output } from "../ir/output.ts";
import type { AnySpec, Draft, Source } from "../ir/source.ts";
import type { NativeFile } from "../read/classify.ts";
import type { Tree } from "../read/tree.ts";
import type { Document } from "../syntax/document.ts";

/** `config` is `agnostic-ai.yaml`, and `other` a tool's file that agf does not write. */
export type FileKind = SchemaKind | "config";

/** A tool that loads a file, with what it makes of such files. */
export interface Reader {
  target: Target;
  schema: FileSchema;
  /** The file lies in a place of this tool's own, or the project shows other signs of the tool. */
  inUse: boolean;
}

/** A file that has been recognised, and not yet read. */
export interface LocatedFile {
  kind: FileKind;
  path: string;
  /** Its file's stem, or a skill's folder. */
  name: string;
  /** The project folder that it belongs to; empty at the root. */
  scope: string;
  /** The tool in whose terms it is written. */
  tool: Target;
  schema: FileSchema;
  /** The tools whose own place this is. For a spec, and for a file in no tool's folder, there is none. */
  owners: Target[];
  /** For a spec, the enabled targets that it goes to. */
  readers: Reader[];
  /** The file or folder that makes it a file of its kind, such as `.claude/skills`. Empty for a spec. */
  place: string;
  layout?: NativeFile["layout"];
  native?: NativeFile;
  /** The root of the plugin that it is a part of. */
  plugin?: string;
}

export interface CheckedFile extends LocatedFile {
  document: Document;
  /** Set for the files of the source. */
  draft?: Draft;
  spec?: AnySpec;
  bom?: boolean;
}

export interface Project {
  tree: Tree;
  config: Config;
  source?: Source;
  /** What the source compiles to. */
  outputs: readonly Output[];
  /** The source is the one in the user's home. */
  global: boolean;
  /** The enabled targets, and the tools that the project shows signs of. */
  tools: Target[];
  /** The native files, with the misplaced ones and the generated instruction files. */
  natives: readonly NativeFile[];
  subjects: readonly CheckedFile[];
}

/** Remembers what `work` gave for each project, file or document. */
export function memoize<Key extends object, Result>(work: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, work(key));
    return results.get(key) as Result;
  };
}

/** The same for a subject, in each state of its project. */
export function memoizePerFile<Result>(work: (checked: CheckedFile, project: Project) => Result): typeof work {
  const within = memoize((project: Project) => memoize((checked: CheckedFile) => work(checked, project)));
  return (checked, project) => within(project)(checked);
}

export const checkedFilesByPath = memoize(
  ({ subjects }: Project) => new Map(subjects.map((checked) => [checked.path, checked])),
);

export function isSource({ draft, kind }: CheckedFile): boolean {
  return draft !== undefined || kind === "config";
}

export function toolName({ capabilities }: Target): string {
  return capabilities.name;
}
