import { build } from "../../src/modes/index.ts";
import { placeOf } from "../../src/report/diagnostics.ts";
import { project, source } from "./project.ts";

/** Loads and emits a source in this process, without markers. `more` holds files beside the source. */
export async function emitted(targets, specs, { config = "", more = {}, git = false } = {}) {
  const made = project({ ...source(targets, specs, config), ...more });
  if (git) made.git("init", "-q");
  const built = await build({ cwd: made.root, markers: false });
  const files = built.outputs.filter(({ type }) => type === "file");
  return {
    ...built,
    /** Each whole file's text, by path. */
    files: Object.fromEntries(files.map(({ path, content }) => [path, Buffer.from(content).toString()])),
    /** A shared file's entries, by dotted key; a list's items are gathered. */
    entries(path) {
      const entries = {};
      for (const { at, mode, value } of built.outputs.filter((output) => output.path === path)) {
        const key = at.map((step) => step.where?.matcher ?? step).join(".");
        entries[key] = mode === "item" ? [...(entries[key] ?? []), value] : value;
      }
      return entries;
    },
    /** Gaps other than notes, as `code target feature`. */
    losses: [
      ...new Set(
        built.gaps.filter(({ code }) => code !== "AGF203").map((gap) => `${gap.code} ${gap.target} ${gap.feature}`),
      ),
    ].sort(),
    /** What is no gap, as `code path:line:column`. */
    problems: built.diagnostics
      .filter(({ gap }) => !gap)
      .map(({ code, at }) => `${code} ${placeOf(at).replace(".agnostic-ai/", "")}`),
  };
}

export function page(frontmatter, body = "Body.") {
  return `---\n${frontmatter}\n---\n\n${body}\n`;
}
