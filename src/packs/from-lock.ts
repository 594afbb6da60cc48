/** Plans `agf add --from-lock`: the skills that another manager has installed become packs, and leave its lock. */
import { createHash, hash } from "node:crypto";
import { posix } from "node:path";
import { parseDocument } from "yaml";
import { DEFAULT_GIT_HOST } from "../../capabilities/plugins.ts";
import { TARGETS } from "../../targets/index.ts";
import { findMarker } from "../emit/marker.ts";
import { collect, type Diagnostic, error, Refusal, warning } from "../ir/diagnostic.ts";
import { editJson } from "../plan/edit/json.ts";
import { lineEndOf } from "../plan/edit/splice.ts";
import { locationsOf, SKILL_FILE } from "../read/classify.ts";
import { type LockEntry, MANAGER_LOCKS, readManagerLock, SKILLS_LOCK, skillFolderName } from "../read/managed.ts";
import { openTree } from "../read/tree.ts";
import { Changeset, type Opened } from "../store/changeset.ts";
import { asBuffer } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import { type Fields, unique, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { type Span, wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { subfolder } from "./address.ts";
import { Contents } from "./contents.ts";
import { fetchPack } from "./fetch.ts";
import type { PackFile, PackFiles } from "./files.ts";
import type { Pack } from "./lock.ts";
import { isSameFile } from "./patches.ts";
import type { Snapshots } from "./snapshot.ts";

/** A skill as its manager's lock describes it. Without `path`, it must be looked for in its source. */
type Listed = Pick<Pack, "name" | "source" | "path" | "ref" | "sha"> & {
  /** Where the manager may have put a copy or a link. */
  folders: string[];
  /** Whether a copy has the hash that the lock records. */
  isAsInstalled(folder: string, files: PackFiles): boolean;
};

function leave(at: Span, name: string, why: string, help: string): Refusal {
  return new Refusal(warning("AGF047", at, `\`${name}\` stays with its manager, since ${why}`, help));
}

const NO_SOURCE = "it does not come from a git repository or a folder";
const ADD_BY_HAND = "`agf adopt` shares it with the other tools from where it is.";

function textAt(fields: Fields, key: string): string | undefined {
  const value = fields[key];
  return typeof value === "string" && value !== "" ? value : undefined;
}

function fromSkillsLock({ skill = "", fields }: LockEntry, at: Span): Listed {
  const [type, written = "", skillPath] = ["sourceType", "source", "skillPath"].map((key) => textAt(fields, key));
  if (!written || type === "well-known" || type === "node_modules") throw leave(at, skill, NO_SOURCE, ADD_BY_HAND);
  const name = skillFolderName(skill);
  const places = TARGETS.flatMap(locationsOf).filter(({ kind }) => kind === "skill");
  return {
    name,
    source: textAt(fields, "sourceUrl") ?? (type === "github" ? `${DEFAULT_GIT_HOST}/${written}` : written),
    path: skillPath && posix.dirname(skillPath),
    ref: textAt(fields, "ref"),
    folders: unique(places.map((place) => `${place.at}/${name}`)),
    isAsInstalled(_, files) {
      const sum = createHash("sha256");
      for (const [path, { content }] of [...files].sort(([a], [b]) => a.localeCompare(b)))
        sum.update(path).update(content);
      return sum.digest("hex") === fields.computedHash;
    },
  };
}

/** A dependency may hold several skills. One that holds anything else cannot be taken whole, so it stays. */
function fromApmLock({ fields, paths }: LockEntry, at: Span): Listed[] {
  const [repository = "", host, folder, local] = ["repo_url", "host", "virtual_path", "local_path"].map((key) =>
    textAt(fields, key),
  );
  const [sha, title] = [textAt(fields, "resolved_commit"), posix.join(repository, folder ?? "")];
  if (!sha && !local) throw leave(at, title, NO_SOURCE, ADD_BY_HAND);
  const folders = unique(paths.map((path) => /^(?:[^/]+\/){1,2}skills\/[^/]+/.exec(path)?.[0] ?? ""));
  if (folders.length === 0 || folders.includes("") || fields.package_type === "marketplace_plugin")
    throw leave(
      at,
      title,
      "it contains more than skills",
      `${ADD_BY_HAND} For a plugin, \`agf add\` takes its source.`,
    );
  const hasHost = /^\w+:\/\/|^[^/]+[.:@][^/]*\//.test(repository);
  return unique(folders.map((path) => posix.basename(path))).map((name) => ({
    name,
    source: local ?? (hasHost ? repository : `${host ?? DEFAULT_GIT_HOST}/${repository}`),
    path: fields.package_type === "claude_skill" ? (folder ?? ".") : undefined,
    ref: textAt(fields, "resolved_ref"),
    sha,
    folders: folders.filter((path) => posix.basename(path) === name),
    isAsInstalled: (copy, files) =>
      [...files].every(([path, { content }]) =>
        String(valueAt(fields, ["deployed_file_hashes", `${copy}/${path}`])).endsWith(
          hash("sha256", asBuffer(content)),
        ),
      ),
  }));
}

/** The manager's files and links at `folder`, by their paths below it. A skill that agf has generated there has none. */
function installedAt(disk: Changeset, folder: string): Map<string, Opened> {
  const top = disk.openLink(folder);
  if (top.content?.type !== "folder") return new Map(top.content?.type === "link" ? [["", top]] : []);
  const paths = withoutJunk(disk.filesUnder(top.path).map((path) => path.slice(top.path.length + 1)));
  const opened = new Map(paths.map((path) => [path, disk.openLink(`${top.path}/${path}`)]));
  const page = opened.get(SKILL_FILE)?.content;
  return page?.type === "file" && findMarker(page.bytes.toString()) ? new Map() : opened;
}

function filesOf(installed: Map<string, Opened>): PackFiles {
  return new Map(
    [...installed].flatMap(([path, { content }]) =>
      content?.type === "file" ? [[path, { content: content.bytes, executable: false }]] : [],
    ),
  );
}

/** The first copy that has neither the recorded hash, nor only files that the pack has too. */
function editedCopy(disk: Changeset, skill: Listed, fetched: PackFiles): string | undefined {
  return skill.folders.find((folder) => {
    const files = filesOf(installedAt(disk, folder));
    const isInPack = ([path, file]: [string, PackFile]) =>
      isSameFile(file, fetched.get(`skills/${skill.name}/${path}`));
    return !skill.isAsInstalled(folder, files) && ![...files].every(isInPack);
  });
}

/** An older lock has no path, and a skill may have moved in its repository. It is then found by its name. */
function fetchSkill(snapshots: Snapshots, { name, source, path, ref, sha }: Listed): { pack: Pack; files: PackFiles } {
  const fetchAt = (folder: string | undefined) => {
    const pack: Pack = { name, source, path: folder, format: "skill", ref, sha };
    return { pack, files: fetchPack(snapshots.root, pack, sha ?? ref, snapshots).files };
  };
  const contents = new Contents(snapshots, { source, ref: sha ?? ref });
  const atPath = path === undefined ? undefined : collect([], () => fetchAt(subfolder(path)));
  return atPath ?? fetchAt(contents.named("skill", [name])[0]?.toPack().path);
}

/** Removes entries from a manager's lock, and the lock itself if it lists nothing else. */
function noteLock(disk: Changeset, { file }: Document, taken: LockEntry[], isEmpty: boolean): void {
  const opened = disk.open(file.path);
  const members = taken.map(({ at }) => at[1] as string | number);
  const text = opened.content?.bytes.toString() ?? "";
  if (file.path !== SKILLS_LOCK) {
    const document = parseDocument(text.replace(/\r\n?/g, "\n"));
    for (const index of members.reverse()) document.deleteIn(["dependencies", index]);
    disk.write(opened, document.toString({ indentSeq: false, lineWidth: 0 }).replaceAll("\n", lineEndOf(text)));
  } else if (isEmpty) disk.remove(opened);
  else disk.write(opened, editJson(text, [{ path: ["skills"], removed: members, replaced: [], added: [] }]));
}

export interface Takeover {
  packs: Pack[];
  diagnostics: Diagnostic[];
  /** The locks that lose entries. */
  locks: string[];
  /** Removes the managers' copies of these packs, and their entries. */
  removeOriginals(disk: Changeset): void;
}

/** With `force`, an edited copy is replaced too. */
export function planTakeover(snapshots: Snapshots, force: boolean): Takeover {
  const { root } = snapshots;
  const tree = openTree(root, MANAGER_LOCKS);
  const present = MANAGER_LOCKS.filter((lock) => tree.has(lock));
  if (present.length === 0) {
    const message = `the project has no ${listWords(
      MANAGER_LOCKS.map((lock) => `\`${lock}\``),
      "or",
    )}`;
    throw new Refusal(error("AGF002", wholeFile(""), message, "Give `agf add` a source."));
  }
  const [now, diagnostics] = [new Changeset(projectDestination(root)), [] as Diagnostic[]];
  const take = (skill: Listed, at: Span): { pack: Pack; folders: string[] } => {
    const { name, folders } = skill;
    const problems: Diagnostic[] = [];
    const { pack, files } = collect(problems, () => fetchSkill(snapshots, skill)) ?? {};
    if (!pack || !files) throw leave(at, name, `${problems[0]?.message}`, `${problems[0]?.help}`);
    const edited = force ? undefined : editedCopy(now, skill, files);
    const help = `Run this again with \`--force\` to take the source's version; \`agf undo\` restores yours. To keep your text, put it into the installed pack afterwards, and run \`agf adopt\`.`;
    if (edited) throw leave(at, name, `\`${edited}\` may have been edited by hand`, help);
    return { pack, folders };
  };
  const locks = present.map((lock) => {
    const { document, entries } = readManagerLock(tree, lock);
    const taken = entries.flatMap((entry) => {
      const at = document.locate(entry.at, entry.skill ? "key" : undefined);
      const listed = () => (lock === SKILLS_LOCK ? [fromSkillsLock(entry, at)] : fromApmLock(entry, at));
      const skills = collect(diagnostics, () => listed().map((skill) => take(skill, at)));
      return skills ? { entry, skills } : [];
    });
    return { document, taken, isEmpty: taken.length === entries.length };
  });
  const changed = locks.filter(({ taken }) => taken.length > 0);
  const skills = changed.flatMap(({ taken }) => taken.flatMap((one) => one.skills));
  return {
    packs: skills.map(({ pack }) => pack),
    diagnostics,
    locks: changed.map(({ document }) => document.file.path),
    removeOriginals(disk) {
      const originals = skills.flatMap(({ folders }) =>
        folders.flatMap((folder) => [...installedAt(now, folder).values()]),
      );
      for (const { path } of originals) disk.remove(disk.openLink(path));
      for (const { document, taken, isEmpty } of changed)
        noteLock(
          disk,
          document,
          taken.map(({ entry }) => entry),
          isEmpty,
        );
    },
  };
}
