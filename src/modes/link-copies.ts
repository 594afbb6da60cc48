/** In a checkout without links: chooses the links that a tool reads, and keeps a copy in the place of each. */
import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { couldProduce, TARGETS } from "../../targets/index.ts";
import { type Checkout, readCheckout } from "../disk/checkout.ts";
import { projectPath } from "../disk/paths.ts";
import { type FileBytes, followInside, readBytes, refuseFile, statOf } from "../disk/read.ts";
import { mayBeSparse } from "../disk/repository.ts";
import { INDEX_FACTS, standInAt } from "../disk/stand-ins.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { isInSourceFolder, locationsOf } from "../read/classify.ts";
import { isVendored, stepsTo, walkFiles } from "../read/tree.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { type CopyFiles, editedCopy, IGNORE_ALL, LinkCopies } from "../store/link-copies.ts";
import { unique } from "../syntax/data.ts";
import { isJunk } from "../syntax/junk.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";

const LOCATIONS = unique(TARGETS.flatMap(locationsOf).map(({ at }) => at));
const ENDINGS = unique(LOCATIONS.flatMap((at) => (at.startsWith(".") ? stepsTo(at) : at)));
const USE_LINKS = "Turn on Developer Mode in Windows, and clone with `git clone -c core.symlinks=true`.";

/** Whether a tool looks at this path or below it. */
export function isReadByTools(path: string): boolean {
  if (isInSourceFolder(path) || isVendored(path)) return false;
  const isInside = LOCATIONS.some((at) => `/${path}`.includes(`/${at}/`));
  return isInside || ENDINGS.some((ending) => `/${path}`.endsWith(`/${ending}`)) || couldProduce(path);
}

/** A folder with a config of its own is another project. */
function isInProject(root: string, path: string): boolean {
  const hasConfig = (folder: string): boolean => CONFIG_FILES.some((name) => statOf(root, `${folder}/${name}`));
  return !path.startsWith("../") && !stepsTo(path).slice(1).some(hasConfig);
}

/** The files at or below `link + rest`. `entered` are the real folders on the way there. */
function filesBehind(top: string, link: string, rest: string, entered: string[]): [string, FileBytes][] {
  const real = followInside([top], link + rest);
  if (!statOf(top, real)?.isDirectory()) return [[rest, readBytes(real, link + rest, LIMITS.assetBytes)]];
  if (entered.includes(real) || `${link}/`.startsWith(join(real, "/")))
    throw refuseFile("AGF024", link, "it leads back to a folder above it", "Remove the link.");
  return walkFiles(real, "", isJunk)
    .filter((path) => !isJunk(path))
    .flatMap((path) => collect([], () => filesBehind(top, link, `${rest}/${path}`, [...entered, real])) ?? []);
}

function copyOf(top: string, link: string): CopyFiles {
  const files = filesBehind(top, link, "", []);
  if (files[0]?.[0] === "") return new Map(files);
  return new Map([IGNORE_ALL, ...files.filter(([rest]) => rest !== IGNORE_ALL[0])]);
}

function notDelivered(paths: readonly string[], reason: string, help: string): Diagnostic[] {
  const [first] = paths;
  if (first === undefined) return [];
  const others = paths.length > 1 ? ` and ${countOf(paths.length - 1, "other")}` : "";
  const message = `this checkout has no links, so the tools cannot read what this link points to${others}: ${reason}`;
  return [warning("AGF091", wholeFile(first), message, help)];
}

/** Git's own advice for a path that it refuses to change, to commit or stash it, does not work on a copy. */
function firstCopies(path: string, count: number): Diagnostic {
  const others = count > 1 ? ` and ${countOf(count - 1, "other")}` : "";
  const message = `this checkout has no links, so agf has put a copy in the place of this link${others}`;
  const help = "Edit only the originals. If git refuses to pull, switch or stash, run `agf compile --remove-copies`.";
  return { ...warning("AGF091", wholeFile(path), message, help), severity: "info" };
}

export function updateCopies(checkout: Checkout, root: string, dryRun: boolean): Diagnostic[] {
  const { top, hasLinks } = checkout;
  readCheckout(root);
  const facts = INDEX_FACTS.get(top);
  // Git has failed, so nothing is known about the links.
  if (!facts) return [];
  const nameOf = (link: string): string => projectPath(root, link);
  const copies = new LinkCopies(checkout);
  const recorded = new Set(copies.links);
  const isWanted = (link: string): boolean => standInAt(link) !== undefined && isReadByTools(nameOf(link));
  const links = unique([...recorded, ...[...facts.links.keys()].filter(isWanted)]).filter((link) =>
    isInProject(root, nameOf(link)),
  );
  const isSparse = mayBeSparse(top);
  const diagnostics: Diagnostic[] = [];
  const [outdated, unwanted, inSparse] = [new Map<string, CopyFiles>(), [] as string[], [] as string[]];
  for (const link of links) {
    // A link in a folder that git has removed, or has replaced with another link, is left to git.
    if (!lstatSync(dirname(link), { throwIfNoEntry: false })?.isDirectory() && !recorded.has(link)) continue;
    const isLink = standInAt(link) !== undefined;
    const problems: Diagnostic[] = [];
    const files = isLink ? collect(problems, () => copyOf(top, link)) : undefined;
    for (const { message, help } of problems) diagnostics.push(...notDelivered([nameOf(link)], message, help));
    const isOurs = isLink || copies.isLeftBehind(link);
    const { isCurrent, edited } = isOurs ? copies.compare(link, files) : { isCurrent: false, edited: [] };
    if (files && isSparse && !hasLinks) inSparse.push(nameOf(link));
    if (edited.length > 0) diagnostics.push(...edited.map((rest) => editedCopy(root, link, rest)));
    else if (!files || hasLinks || isSparse) unwanted.push(link);
    else if (!isCurrent) outdated.set(link, files);
  }
  diagnostics.push(...notDelivered(inSparse, "in a sparse checkout, git would report a copy as a change", USE_LINKS));
  if (dryRun) {
    const help = "Run `agf compile`. It makes copies that git does not see, so there is nothing to commit.";
    return [...diagnostics, ...notDelivered([...outdated.keys()].map(nameOf), "it has no current copy", help)];
  }
  copies.takeBack(unwanted.filter((link) => recorded.has(link)));
  if (outdated.size > 0) copies.write(outdated);
  const [first] = outdated.keys();
  return first && recorded.size === 0 ? [...diagnostics, firstCopies(nameOf(first), outdated.size)] : diagnostics;
}

/** Call this before planning, which would take such a copy for somebody's files. */
export function removeUnstagedCopies(checkout: Checkout): void {
  readCheckout(checkout.top);
  if (INDEX_FACTS.has(checkout.top)) new LinkCopies(checkout).removeUnstaged();
}

export interface RemovedCopies {
  /** The links whose copies are gone. */
  paths: string[];
  /** The edits, whose copies stay. */
  diagnostics: Diagnostic[];
}

/** Puts back what git wrote in the place of each copy that has no edit. */
export function removeCopies(checkout: Checkout, root: string, within: "project" | "repository"): RemovedCopies {
  const removed: RemovedCopies = { paths: [], diagnostics: [] };
  removeUnstagedCopies(checkout);
  if (!INDEX_FACTS.has(checkout.top)) return removed;
  const copies = new LinkCopies(checkout);
  const unedited = copies.links.filter((link) => {
    if (within === "project" && !isInProject(root, projectPath(root, link))) return false;
    if (standInAt(link) === undefined && !copies.isLeftBehind(link)) return false;
    // An edit that is in the original too is safe.
    const original = collect([], () => copyOf(checkout.top, link));
    const { edited } = copies.compare(link, standInAt(link) === undefined ? undefined : original);
    removed.diagnostics.push(...edited.map((rest) => editedCopy(root, link, rest)));
    return edited.length === 0;
  });
  copies.takeBack(unedited);
  return { ...removed, paths: unedited.map((link) => projectPath(root, link)) };
}

/** Nothing would keep a copy up to date after `agf eject`. */
export function ejectCopies(checkout: Checkout, root: string): Diagnostic[] {
  const { paths, diagnostics } = removeCopies(checkout, root, "project");
  const missed = checkout.hasLinks ? [] : notDelivered(paths, "agf no longer keeps a copy", USE_LINKS);
  return [...missed, ...diagnostics.map((found): Diagnostic => ({ ...found, severity: "warning" }))];
}
