/**
 * Adoption in the home folder. There agf manages only a block in each instruction file, but adoption works on whole
 * files. So each such file is presented as two: the block, which may have been edited, and the lines around it.
 */
import { planBuild, previewBuild } from "../driver/index.ts";
import type { Build, BuildOptions } from "../driver/mode.ts";
import { CONFIG_FILE } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { findHome, homePlace } from "../layers/home.ts";
import { homeTree } from "../layers/home-tree.ts";
import { asBlock } from "../layers/target-variants.ts";
import { userTargets } from "../layers/user-targets.ts";
import { build as buildFor } from "../modes/index.ts";
import { findBlock, withBlock } from "../plan/edit/block.ts";
import type { Plan } from "../plan/plan.ts";
import type { PlannedFile } from "../plan/states.ts";
import { type Tree, textOf } from "../read/tree.ts";
import type { Changeset } from "../store/changeset.ts";
import { hashOf } from "../store/content.ts";
import type { AdoptionLocation } from "./location.ts";

interface Parts {
  /** What the readers see: the user's lines around the block, or else the block. */
  content: Buffer;
  /** The planned state of the block and of the lines around it, as if each were a whole file. */
  planned: Partial<PlannedFile>[];
}

function partsOf(tree: Tree, { outputs }: Build, { ledger }: Plan, { path }: PlannedFile): Parts | undefined {
  const output = outputs.find((other) => other.path === path);
  if (output?.type !== "block" || !tree.has(path)) return undefined;
  const { text } = textOf(tree, path);
  const block = findBlock(path, text);
  const around = withBlock(text, block, undefined);
  const own: Parts = { content: Buffer.from(around), planned: [{ state: "unowned" }] };
  if (!block) return own;
  const [before, after] = [Buffer.from(block.text), Buffer.from(output.text)];
  const isKnown = ledger.records.some((record) => record.path === path && record.hash === hashOf(after));
  const planned = [{ before, after, lastWritten: isKnown ? after : undefined }];
  return around.trim() === "" ? { content: before, planned } : { ...own, planned: [...planned, ...own.planned] };
}

function asWholeFile(output: Output): Output {
  return output.type === "block" ? { ...output, type: "file", content: output.text, executable: false } : output;
}

/**
 * If an output replaces an original that is a link, it is written through the link, unless that leads to the source.
 */
function keepLinks(disk: Changeset, tree: Tree, { outputs, source }: Build): void {
  const sources = new Set(source.files.map(tree.real));
  const planned = new Set(outputs.map(({ path }) => disk.openLink(path).path));
  for (const { path, before, after } of disk.changes()) {
    if (before?.type !== "link" || after || !planned.has(path) || sources.has(tree.real(path))) continue;
    disk.put({ path }, before);
    disk.remove(disk.open(path));
  }
}

export async function homeLocation(): Promise<AdoptionLocation> {
  const home = findHome();
  const buildHome = (options?: BuildOptions): Promise<Build> => buildFor({ ...options, cwd: ".", global: true });
  const [targets, current] = [userTargets(home), await buildHome()];
  const tree = homeTree(home, targets, current.source.files);
  const state = await previewBuild(current);
  const parts = new Map(state.files.map((file) => [file.path, partsOf(tree, current, state, file)]));
  const instructionFiles = new Set(targets.map(({ instructions }) => instructions?.file));
  const asPlanned = (output: Output): Output =>
    output.type === "file" && instructionFiles.has(output.path) ? asBlock(output) : output;
  return {
    targets,
    workspace: homePlace(home),
    tree: {
      ...tree,
      bytes: (path) =>
        parts.get(path) ? { content: (parts.get(path) as Parts).content, executable: false } : tree.bytes(path),
    },
    hasSource: current.source.files.length > 0,
    allowsPlaces: false,
    sourceFolder: home.folder,
    configFile: `${home.folder}/${CONFIG_FILE}`,
    async build(options) {
      const built = await buildHome(options);
      return { ...built, outputs: built.outputs.map(asWholeFile) };
    },
    async plan(disk, built, request = {}) {
      const isAsFound = disk.changes().length === 0 && !request.known?.claims;
      keepLinks(disk, tree, built);
      const { files, ledger, diagnostics } = await planBuild(
        disk,
        { ...built, outputs: built.outputs.map(asPlanned) },
        request,
      );
      return {
        diagnostics,
        files: files.flatMap((file) =>
          ((isAsFound && parts.get(file.path)?.planned) || [{}]).map((part) => ({ ...file, ...part })),
        ),
        // Here every record is personal, and adoption would leave a file with such a record alone.
        ledger: { ...ledger, records: ledger.records.map((record) => ({ ...record, only: undefined })) },
      };
    },
  };
}
