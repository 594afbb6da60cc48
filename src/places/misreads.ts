/** Finds what a tool gets wrong when it loads a hand-written file as it is. */
import { posix } from "node:path";
import { has } from "../../capabilities/support.ts";
import type { Target } from "../emit/target.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Misread } from "../ir/source.ts";
import { expandsImports } from "../read/discovery.ts";
import { importsOf } from "../read/imports.ts";
import type { NativeItem } from "../read/item.ts";
import { MANUAL } from "../read/items.ts";
import type { Loads } from "../read/loads.ts";
import type { Tree } from "../read/tree.ts";

function unfollowedImports(tree: Tree, item: NativeItem, tool: Target, loads: Loads): Misread[] {
  const real = tree.real(item.file.path);
  const own = loads.get(tool) ?? [];
  const readings = own.filter((load) => tree.real(load.item.file.path) === real);
  if (readings.every(({ item: { file }, why }) => why === "import" || expandsImports(tool, file))) return [];
  if (readings.some(({ item: { file } }) => expandsImports(tool, file))) return [];
  const loaded = new Set(own.map((load) => tree.real(load.item.file.path)));
  return importsOf(tree, item.file.path, item.document.body).flatMap(({ path, alone, written }) =>
    path && alone && !loaded.has(tree.real(path))
      ? {
          target: tool.id,
          feature: `${item.kind}.imports`,
          subject: `@${written}`,
          loss: "it loads the file as it is and follows no import, so it gets only the path",
          help: "Put the text into the file, or say in words that the file must be read.",
        }
      : [],
  );
}

function ignoredManualKey(tree: Tree, { file, fields }: NativeItem, { id, skills, capabilities }: Target): Misread[] {
  const [sidecar, feature] = [skills?.sidecar, `skill.${MANUAL}`];
  const obeys = sidecar ? tree.has(`${posix.dirname(file.path)}/${sidecar.path}`) : has(capabilities, feature);
  if (fields[MANUAL] !== true || obeys) return [];
  const loss = `it does not read \`${MANUAL}\`, so the model can start the skill`;
  const help = sidecar
    ? `Add \`${sidecar.path}\` to the skill's folder, with \`${JSON.stringify(sidecar.manual)}\`.`
    : "";
  return [{ target: id, feature, loss, help }];
}

/** Only a generated hook goes through the adapter, which translates a tool's input and output. */
function untranslatedHook({ file, fields }: NativeItem, tool: Target): Misread[] {
  const isTranslated = tool.hooks?.adapter !== undefined;
  if (file.targets.includes(tool) || !isTranslated || !/ToolUse$/.test(String(fields.event))) return [];
  const loss =
    "it runs the hand-written hook untranslated, so the script may not get a file's path, and the model may not get the hook's reason";
  const help = `To let agf translate it, move the hook into \`${SOURCE_FOLDER}/hooks/\`.`;
  return [{ target: tool.id, feature: "hook.in-place", loss, help }];
}

/** A team on macOS or Windows does not notice this, and agf cannot put a copy beside the file. */
function wrongLetterCase({ file, kind }: NativeItem, tool: Target): Misread[] {
  if (!file.miscased || !file.targets.includes(tool)) return [];
  const loss = "on Linux it does not load the file, since the name has the wrong letter case";
  const help = `Rename the file to \`${posix.basename(file.miscased)}\`.`;
  return [{ target: tool.id, feature: `${kind}.letter-case`, loss, help }];
}

/** `readers` are the enabled tools that load `item`. */
export function misreadsOf(tree: Tree, item: NativeItem, readers: readonly Target[], loads: Loads): Misread[] {
  return [...readers.flatMap((tool) => wrongLetterCase(item, tool)), ...misreadContent(tree, item, readers, loads)];
}

function misreadContent(tree: Tree, item: NativeItem, readers: readonly Target[], loads: Loads): Misread[] {
  if (item.kind === "hook") return readers.flatMap((tool) => untranslatedHook(item, tool));
  if (item.kind === "skill") return readers.flatMap((tool) => ignoredManualKey(tree, item, tool));
  const mayImport = item.kind === "instructions" && /^@/m.test(item.document.body);
  return mayImport ? readers.flatMap((tool) => unfollowedImports(tree, item, tool, loads)) : [];
}
