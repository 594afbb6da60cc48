import { planOutputs } from "../../src/plan/plan.ts";
import { Changeset } from "../../src/store/changeset.ts";
import { projectDestination } from "../../src/store/destination.ts";
import { apply } from "../../src/store/transaction.ts";
import { project } from "../support/project.ts";

const placed = (path) => ({ path, targets: ["claude"], from: [] });
const entry = (mode) => (path, at, value) => ({
  ...placed(path),
  type: "entry",
  format: path.endsWith(".toml") ? "toml" : "json",
  at,
  mode,
  value,
});

export const file = (path, content, more = {}) => ({
  ...placed(path),
  type: "file",
  content,
  executable: false,
  ...more,
});
export const [key, item, fallback] = [entry("key"), entry("item"), entry("default")];
export const block = (path, text, position = "start") => ({
  ...placed(path),
  type: "block",
  comment: "hash",
  position,
  text,
});
export const hook = (command, matcher = null) =>
  item("s.json", ["hooks", "Stop", { where: { matcher } }, "hooks"], { type: "command", command });

export const without = (tree, pattern) =>
  Object.fromEntries(Object.entries(tree).filter(([path]) => !pattern.test(path)));

/** A project that is planned from given outputs, with no source and no emitter. */
export function site(files = {}) {
  const app = project(files);
  const place = projectDestination(app.root);
  return {
    ...app,
    place,
    /** The user's view: everything but agf's records. */
    files: () => without(app.tree(), /^\.agnostic-ai\//),
    /** Everything but the history. */
    all: () => without(app.tree(), /^\.agnostic-ai\/\.history\//),
    async sync(outputs, { prepare, personal, claims, unchanged, ...scope } = {}) {
      const disk = new Changeset(place);
      prepare?.(disk);
      const planned = await planOutputs(disk, {
        wanted: { outputs, personal },
        scope: { outputPaths: { has: (path) => !path.startsWith("src/") }, ...scope },
        known: { claims, unchanged },
      });
      const codes = planned.diagnostics.map(({ code }) => code);
      const ok = planned.diagnostics.every(({ severity }) => severity !== "error");
      if (ok) apply(place, disk.changes(), "compile");
      const states = Object.fromEntries(planned.files.map(({ path, state }) => [path, state]));
      return { ...planned, ok, codes, states, changes: disk.changes() };
    },
  };
}
