/** `compile --from`: a project whose places and targets come from the command line, and not from its config. */
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { targetsNamed } from "../../targets/index.ts";
import type { Mode } from "../driver/mode.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { PLACE_LAYER } from "../ir/source.ts";
import type { ManifestRecord } from "../plan/records.ts";
import { locationsOf } from "../read/classify.ts";
import type { Configuration } from "../source/config.ts";
import { projectRoot } from "../source/root.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { planProject, projectMode } from "./project.ts";

function refusal(code: "AGF002" | "AGF027" | "AGF205", message: string, help: string): Refusal {
  return new Refusal(error(code, wholeFile(""), message, help));
}

function chooseTargets(from: readonly Target[], flag: TargetFlag, configured: readonly string[]): string[] {
  const given = targetsNamed(parseTargets(flag));
  const both = given.filter((tool) => from.includes(tool)).map(({ id }) => id);
  if (both.length > 1) {
    const message = `${listWords(both)} would each be rebuilt from the other's hand-written files`;
    throw refusal("AGF205", message, "Run `agf adopt`, which keeps each tool's version and loses nothing.");
  }
  const targets = (given.length > 0 ? given : targetsNamed(configured)).filter((tool) => !from.includes(tool));
  if (targets.length > 0) return targets.map(({ id }) => id);
  const message = "the only targets are the tools of `--from`, whose files are never written";
  throw refusal("AGF205", message, "Name another tool with `-t`.");
}

function withPlacesOf(from: readonly Target[], flag: TargetFlag, configuration: Configuration): Configuration {
  const { config, targets } = configuration;
  if (config.places?.length)
    throw refusal("AGF027", "the config has `places`, and `--from` would replace them", "Run `agf compile`.");
  const paths = unique(from.flatMap(locationsOf).flatMap(({ at, personal }) => (personal ? [] : at)));
  return {
    ...configuration,
    config: { ...config, places: paths.map((path) => ({ path })), "share-hooks": true },
    targets: chooseTargets(from, flag, config.targets ? targets : DEFAULT_TARGETS),
  };
}

/** The usual fixes for AGF204 would end `--from`: `adopt` writes a config, and `--force` alone deletes every output. */
function helpForHandEdit(from: readonly Target[], flag: TargetFlag): string {
  const tools = listWords(
    from.map(({ capabilities }) => `${capabilities.name}'s`),
    "or",
  );
  const targets = flag === undefined ? "" : ` -t ${parseTargets(flag)}`;
  return `To keep this text, put it in ${tools} own file. \`agf compile --from ${from.map(({ id }) => id)}${targets} --force\` then replaces it here, and \`agf undo\` restores it. \`agf adopt\` creates a source instead, and then you no longer need \`--from\`.`;
}

export function givenPlacesMode(cwd: string, fromFlag: TargetFlag, targetFlag: TargetFlag): Mode {
  const from = targetsNamed(parseTargets(fromFlag));
  if (from.length === 0) throw refusal("AGF027", "`--from` names no tool", "Write `--from claude`.");
  const project = projectMode(projectRoot(cwd), (configuration) => withPlacesOf(from, targetFlag, configuration));
  return {
    ...project,
    async load(options) {
      const input = await project.load(options);
      if (input.drafts.some(({ layer }) => layer !== PLACE_LAYER)) {
        const message = `this project has a source in \`${SOURCE_FOLDER}/\`, and \`--from\` would replace its outputs`;
        throw refusal("AGF027", message, "Run `agf adopt` to add the tool's files to the source.");
      }
      const { whole = [], shared = [] } = input.source.existing ?? {};
      if (whole.length + shared.length > 0) return input;
      const hidden = listWords(input.places?.ignored ?? []);
      throw refusal(
        "AGF002",
        `this project has no files of ${listWords(from.map(({ capabilities }) => capabilities.name))}${hidden && ` but ${hidden}, which git ignores`}`,
        hidden
          ? "Run `git add -f` on what the other tools should get."
          : "Name the tool whose files you write by hand.",
      );
    },
    async plan(disk, build, request, stored) {
      // `-t` is the whole list of targets here, so what earlier runs wrote for other tools is no leftover.
      const isForOthers = ({ targets }: ManifestRecord): boolean =>
        targetFlag !== undefined && targets.length > 0 && !targets.some((id) => build.source.targets.includes(id));
      const keptRecords = [...(request.scope.keptRecords ?? []), ...stored.records.filter(isForOthers)];
      const planned = await planProject(disk, build, { ...request, scope: { ...request.scope, keptRecords } }, stored);
      const help = helpForHandEdit(from, targetFlag);
      const diagnostics = planned.diagnostics.map((found) => (found.code === "AGF204" ? { ...found, help } : found));
      return { ...planned, diagnostics };
    },
  };
}
