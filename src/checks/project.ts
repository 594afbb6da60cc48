/** The project as the rules see it. A spec of the source and a native file have the same shape here. */

import type { FileSchema, SchemaKind } from "../../capabilities/schema-types.ts";
import type { Target } from "../emit/target.ts";
import type { Config } from "../ir/config.ts";
import type { Output } from "../ir/output.ts";
import type { AnySpec, Draft, Source } from "../ir/source.ts";
import type { Places } from "../places/index.ts";
import type { NativeFile } from "../read/classify.ts";
import type { Tree } from "../read/tree.ts";
import type { Document } from "../syntax/document.ts";

/** `config` is `agnostic-ai.yaml`, and `other` a tool's file that agf does not write. */
export type FileKind = SchemaKind | "config";

/** A tool that loads a file, with that tool's schema for the file. */
export interface Reader {
  target: Target;
  schema: FileSchema;
  /** The file is in one of this tool's own folders, or the project has other files of the tool. */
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
  /** The tool whose format the file has. */
  tool: Target;
  schema: FileSchema;
  /** The tools that define this location. Empty for a spec, and for a file in no tool's folder. */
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
  /** Set if the config makes sources of the tools' own files. Those are checked as native files. */
  places?: Places;
  /** What the source compiles to. */
  outputs: readonly Output[];
  /** The source is the one in the user's home. */
  global: boolean;
  /** The enabled targets, and the tools whose files the project has. */
  tools: Target[];
  /** The native files, with the misplaced ones and the generated instruction files. */
  natives: readonly NativeFile[];
  subjects: readonly CheckedFile[];
}

/** Caches the result of `work` for each project, file or document. */
export function memoize<Key extends object, Result>(work: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, work(key));
    return results.get(key) as Result;
  };
}

/** Caches the result of `work` for each checked file and project. An edit makes a new project. */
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
