/** Writes a skill and its files into as few folders as the enabled tools allow. A command may be written as a skill too. */

import { hash } from "node:crypto";
import { SKILL_FOLDER_PLACEHOLDER } from "../../../capabilities/dialect.ts";
import { KNOWN_IDS } from "../../../capabilities/ids.ts";
import { has } from "../../../capabilities/support.ts";
import { collect } from "../../ir/diagnostic.ts";
import { type Asset, hasInPlace, type Item } from "../../ir/source.ts";
import { type Fields, groupBy, mergeFields } from "../../syntax/data.ts";
import { printYaml } from "../../syntax/frontmatter.ts";
import { parseYaml } from "../../syntax/yaml.ts";
import { capped, checkName } from "../caps.ts";
import { checkCrossReads, crossRead } from "../cross-reads.ts";
import { addGap, type Emission, idsOf, makesLinks, uses } from "../emission.ts";
import { addSkillLink } from "../links.ts";
import { addFile, addPage } from "../page.ts";
import { reportBrokenLinks } from "../relative-links.ts";
import type { Target } from "../target.ts";
import { expand, pathInText, readsSkillsIn, SHARED_SKILLS, summaryOf, textFor } from "../text.ts";
import { nativeFields, targetsOf, type View, withVerbatim } from "../view.ts";
import { promptParts } from "./syntax.ts";

/** A skill's files under `x-<target>/` are for that target only. */
function ownerOf({ path }: Asset): string | undefined {
  const id = path.startsWith("x-") ? /^x-([^/]+)\//.exec(path)?.[1]?.toLowerCase() : undefined;
  return id !== undefined && KNOWN_IDS.has(id) ? id : undefined;
}

/** The files that only this target gets, at the paths where it gets them. */
function ownAssets(assets: readonly Asset[], id: string): Asset[] {
  return assets
    .filter((asset) => ownerOf(asset) === id)
    .map((asset) => ({ ...asset, path: asset.path.slice(`x-${id}/`.length) }));
}

/** All the files that a target gets. Its own replace the shared ones of the same path. */
export function assetsFor(assets: readonly Asset[], id: string): Asset[] {
  if (!assets.some(ownerOf)) return [...assets];
  const all = [...assets.filter((asset) => !ownerOf(asset)), ...ownAssets(assets, id)];
  return [...new Map(all.map((asset) => [asset.path, asset])).values()];
}

export function addAssets(
  emission: Emission,
  { kind, name }: Item,
  assets: readonly Asset[],
  folder: string,
  targets: readonly Target[],
): void {
  const ids = idsOf(targets);
  for (const asset of assets) {
    const { path, source, content, executable } = asset;
    reportBrokenLinks(emission, asset, `${folder}/${path}`);
    const from = [{ kind, name, path: source }];
    emission.outputs.push({ type: "file", path: `${folder}/${path}`, content, executable, targets: ids, from });
  }
}

export type PromptView = View<"skill"> | View<"command">;

/** The views that share one copy. The copy is written from the first. */
type CopyViews = [PromptView, ...PromptView[]];

const MANUAL = "disable-model-invocation";

export function isManual({ spec, fields }: PromptView): boolean {
  return spec.kind === "command" || fields[MANUAL] === true;
}

/** A skill with a scope is written into that folder of the project. */
export function scopePrefix({ kind, scope }: PromptView["spec"]): string {
  return kind === "skill" && scope ? `${scope}/` : "";
}

/** A manual-only skill or command cannot be started at all if a built-in command has its name. */
export function checkReservedName(view: PromptView): void {
  if (isManual(view) && view.target.capabilities.kinds.command?.reserved?.includes(view.spec.name))
    view.lose("reserved-name");
}

/** The view's own keys, split into those for `SKILL.md` and those for the file beside it. */
function splitVerbatim({ target, verbatim }: PromptView): [page: Fields, sidecar: Fields] {
  const entries = Object.entries(verbatim);
  const isBeside = ([key]: [string, unknown]): boolean => target.skills?.sidecar?.keys.includes(key) ?? false;
  return [
    Object.fromEntries(entries.filter((entry) => !isBeside(entry))),
    Object.fromEntries(entries.filter(isBeside)),
  ];
}

function isSameForAll({ body, native, assets }: PromptView["spec"]): boolean {
  return (
    Object.keys(native).length === 0 &&
    !body.some(({ only }) => only) &&
    !assets.some(({ path }) => path.startsWith("x-"))
  );
}

/** Equal for two views that one copy can serve. */
function variantOf(view: PromptView): string {
  if (isSameForAll(view.spec)) return "";
  const { spec, target, own, fields } = view;
  const text = spec.body.some(({ only }) => only) ? textFor(spec.body, target.id) : "";
  const keys = [...own].map((key) => [key, (fields as Fields)[key]]);
  const files = ownAssets(spec.assets, target.id).map(({ path, content, executable }) => [
    path,
    executable,
    hash("sha256", content),
  ]);
  return text + JSON.stringify([keys, splitVerbatim(view)[0], files]);
}

/** Whether the tool would take another tool's version, from a folder that it prefers to the shared one. */
function isOutranked(view: PromptView, views: readonly PromptView[]): boolean {
  if (isSameForAll(view.spec)) return false;
  const places = (view.target.capabilities.kinds.skill?.reads ?? []).map(({ path }) => path);
  const preferred = places.slice(0, places.indexOf(SHARED_SKILLS));
  const isPreferred = ({ target }: PromptView): boolean => preferred.includes(target.skills?.folder ?? "");
  return views.some((other) => other !== view && isPreferred(other) && variantOf(other) !== variantOf(view));
}

/** The shared folder is used only if every tool that reads it should get this same copy, or has no other folder. */
function chooseFolders({ targets, source }: Emission, views: readonly PromptView[]): Map<string, PromptView[]> {
  const { spec, target: first } = views[0] as PromptView;
  const folderFor = first.skills?.folderFor;
  if (folderFor)
    return new Map([...groupBy(views, variantOf).values()].map((same) => [folderFor(idsOf(targetsOf(same))), same]));
  const links = source.existing?.links ?? {};
  const isLinkedToShared = ({ skills: { folder } = { folder: "" } }: Target): boolean =>
    folder !== SHARED_SKILLS && (links[folder] ?? folder) === (links[SHARED_SKILLS] ?? SHARED_SKILLS);
  const sharing = views.filter(({ target }) => readsSkillsIn(target, SHARED_SKILLS) || isLinkedToShared(target));
  const variants = new Map(sharing.map((view) => [view, variantOf(view)]));
  // Through a link, a copy would take the place of the tool's own version.
  const isLeftOut = (target: Target): boolean =>
    views.every((view) => view.target !== target) &&
    (isLinkedToShared(target) || (!!crossRead(target, "skill", SHARED_SKILLS) && !hasInPlace(spec, target.id)));
  const allAgree = new Set(variants.values()).size === 1 && !targets.some(isLeftOut);
  const anchor = sharing.find(({ target }) => allAgree || target.skills?.folder === SHARED_SKILLS);
  const shares = (view: PromptView): boolean =>
    isLinkedToShared(view.target) ||
    (anchor !== undefined && variants.get(view) === variants.get(anchor) && !isOutranked(view, views));
  return groupBy(views, (view) => (shares(view) ? SHARED_SKILLS : (view.target.skills?.folder ?? "")));
}

/** A tool that gets a command, since it cannot hide a skill, may still find the skill in another tool's folder. */
function reportExposure(emission: Emission, views: readonly PromptView[], places: string[], meant: Target[]): void {
  const item = views.find(isManual)?.spec;
  for (const target of item ? meant : []) {
    const place = places.find((folder) => crossRead(target, "skill", folder));
    if (!item || !place || has(target.capabilities, `skill.${MANUAL}`) || views.some((view) => view.target === target))
      continue;
    const loss = `it also reads \`${place}\`, so the model can start a skill that only you should start`;
    addGap(emission, target, item, { code: "AGF202", feature: `${item.kind}.exposed`, field: [], loss, help: "" });
  }
}

/** Adds each tool's file beside `SKILL.md`, on top of the skill's own file of that name. Returns the assets that remain. */
function addSidecars(emission: Emission, views: CopyViews, folder: string, targets: Target[]): Asset[] {
  let assets = assetsFor(views[0].spec.assets, views[0].target.id);
  for (const view of views) {
    const sidecar = view.target.skills?.sidecar;
    const wanted = mergeFields(sidecar && isManual(view) ? sidecar.manual : {}, splitVerbatim(view)[1]);
    if (!sidecar || Object.keys(wanted).length === 0) continue;
    const given = assets.find(({ path }) => path === sidecar.path);
    const file = given && { path: given.source, text: new TextDecoder().decode(given.content) };
    const written = (file && collect(emission.diagnostics, () => parseYaml(file).data)) ?? {};
    const merged = mergeFields(written, wanted);
    if (JSON.stringify(merged) === JSON.stringify(written)) continue;
    assets = assets.filter((asset) => asset !== given);
    addFile(emission, `${folder}/${sidecar.path}`, printYaml(merged), targets, [view.spec]);
  }
  return assets;
}

/** The copy may serve other tools too, so its text is not changed. */
function checkProse(emission: Emission, { spec, target }: PromptView, body: string): void {
  const check = (pattern: RegExp | undefined, effect: string, help: string): void => {
    if (!pattern || !promptParts(body).some(({ text, command }) => command === undefined && pattern.test(text))) return;
    const loss = `when you start the skill by name, it ${effect}`;
    addGap(emission, target, spec, { code: "AGF202", feature: `${spec.kind}.reserved-text`, field: [], loss, help });
  };
  const { runsProse, fillsProse } = target.skills ?? {};
  check(
    runsProse,
    "runs the text after a `!` and a backtick as a shell command",
    "Put a space between the `!` and the backtick.",
  );
  check(fillsProse, "treats an amount such as `$100` as an argument, and replaces it", "Put a space after the `$`.");
}

function addCopy(emission: Emission, name: string, folder: string, views: CopyViews): void {
  const [{ spec, target: first, fields: given }] = views;
  const targets = targetsOf(views);
  let body = expand(emission, spec, textFor(spec.body, first.id), targets);
  if (first.pluginRoot) {
    // A plugin has no fixed path to put in.
    for (const target of body.includes(SKILL_FOLDER_PLACEHOLDER) ? targets : [])
      uses(emission, target, spec, "skill.folder-variable", { field: [] });
  } else if (!targets.every(({ capabilities }) => has(capabilities, "skill.folder-variable")))
    body = body.replaceAll(SKILL_FOLDER_PLACEHOLDER, () => pathInText(first, folder));

  let description = given.description?.trim() ? given.description : summaryOf(body, name);
  const fields: Fields = { name, description };
  for (const view of views) {
    const { target } = view;
    Object.assign(fields, nativeFields(view as View, ["description", "workspaces", MANUAL]));
    const manualKey = target.capabilities.kinds.skill?.keys?.[MANUAL];
    if (manualKey && isManual(view)) fields[manualKey] = true;
    if (isManual(view)) Object.assign(fields, target.skills?.manual);
    checkProse(emission, view, body);
    checkName(emission, target, spec, "skill", String(view.verbatim.name ?? name));
    capped(emission, target, spec, "skill", "name", name);
    capped(emission, target, spec, "skill", "body", body);
    description = capped(emission, target, spec, "skill", "description", description);
  }
  const page = withVerbatim({ ...fields, description }, { verbatim: splitVerbatim(views[0])[0] });
  const count = emission.outputs.length;
  const assets = addSidecars(emission, views, folder, targets);
  const hasSourceFiles = emission.outputs.length === count && !spec.assets.some(ownerOf);
  const copy = { folder, targets, fields: page, body };
  if (makesLinks(emission) && hasSourceFiles && addSkillLink(emission, spec, copy)) return;
  addPage(emission, { item: spec, targets, path: `${folder}/SKILL.md`, fields: page, body });
  addAssets(emission, spec, assets, folder, targets);
}

/** `isMeant` says which targets should get the spec; some of them may get it in another form. */
export function placeSkill(emission: Emission, views: readonly PromptView[], isMeant: (id: string) => boolean): void {
  const spec = views[0]?.spec;
  if (!spec) return;
  const name = spec.name.replaceAll(":", "-");
  const copies = [...chooseFolders(emission, views)];
  for (const [place, served] of copies) {
    addCopy(emission, name, `${scopePrefix(spec)}${place}/${name}`, served as CopyViews);
    for (const view of served.filter((other) => variantOf(other) !== variantOf(served[0] ?? other)))
      view.lose("shared-folder");
  }
  for (const view of views) {
    const workspaces = (view as View<"skill">).fields.workspaces ?? [];
    if (workspaces.length > 0) view.lose("workspaces");
    for (const folder of has(view.target.capabilities, "skill.workspaces") ? workspaces : []) {
      addCopy(emission, name, `${folder}/${view.target.skills?.folder}/${name}`, [view]);
    }
  }
  const placed = copies.map(([place, served]) => ({ place, targets: targetsOf(served) }));
  checkCrossReads(emission, spec, "skill", placed, isMeant);
  reportExposure(
    emission,
    views,
    copies.map(([place]) => place),
    emission.targets.filter(({ id }) => isMeant(id)),
  );
}
