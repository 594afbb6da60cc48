import { join } from "node:path";
import { DEFAULT_TARGETS, TARGET_IDS } from "../../capabilities/ids.ts";
import { project, REPOSITORY, readTree, source } from "../support/project.ts";

export const OTHERS = TARGET_IDS.filter((id) => !DEFAULT_TARGETS.includes(id));

/** The demo, and one spec of each sort that it lacks. */
export function sample(targets) {
  const specs = ["templates/demo/source", "fixtures/targets/source"].map((path) => readTree(join(REPOSITORY, path)));
  return project(source(targets, Object.assign({}, ...specs)));
}

export function outputsOf(app) {
  return Object.fromEntries(Object.entries<string>(app.tree()).filter(([path]) => !/^\.?agnostic-ai/.test(path)));
}
