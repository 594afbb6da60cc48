/** How a tool sets up a new worktree, and the commands that it offers for running the project. */
import { ROOT_VARIABLE } from "../../../capabilities/dialect.ts";
import type { SpecFields } from "../../ir/fields.ts";
import type { Spec } from "../../ir/source.ts";
import { asList, type Fields, groupBy } from "../../syntax/data.ts";
import { shellWord } from "../../syntax/quoting.ts";
import type { Emission } from "../emission.ts";
import { markerFor } from "../emission.ts";
import { addFile } from "../page.ts";
import type { Target } from "../target.ts";
import type { View } from "../view.ts";
import { nativeFields, viewsOf } from "../view.ts";
import { addEntries, defaultsOf, entriesOf } from "./entries.ts";

type Environment = SpecFields<"environment">;
type DevCommand = NonNullable<Environment["dev-commands"]>[number];

/** A dev command as one shell line, with its folder and variables. */
export function shellLine({ command = [], cwd, env = {} }: DevCommand): string {
  const before = [
    ...(cwd ? [`cd ${shellWord(cwd)}`] : []),
    ...Object.entries(env).map(([name, value]) => `export ${shellWord(name)}=${shellWord(value)}`),
  ];
  if (typeof command !== "string") return [...before, command.map(shellWord).join(" ")].join(" && ");
  // What follows `;`, `&` or `||` would run without the folder and the variables.
  const isList = before.length > 0 && /[;&|\n]/.test(command.trim());
  return [...before, isList ? `sh -c ${shellWord(command)}` : command].join(" && ");
}

/** A hook that runs the setup at the first session in a linked worktree. Git removes its stamp with the worktree. */
function setupHook({ spec, target }: View<"environment">, setup: string[]): Spec<"hook"> {
  const stamp = '"$(git rev-parse --absolute-git-dir)/agf-setup-done"';
  const skip = `[ -f "$(git rev-parse --absolute-git-dir 2>/dev/null)/commondir" ] && [ ! -e ${stamp} ] || exit 0`;
  const command = `cd "$${ROOT_VARIABLE}" || exit 1; ${skip}; sh -ec ${shellWord(setup.join("\n"))} >&2 && : > ${stamp}`;
  const fields = { event: "SessionStart", command, timeout: 600 };
  return { ...spec, kind: "hook", only: [target.id], except: [], fields, extra: {}, native: {} };
}

function lastWith(views: View<"environment">[], key: string): View<"environment"> | undefined {
  return views.findLast(({ fields }) => key in fields);
}

/** The tool's own keys in a spec. Each field that no later spec replaces is reported if the tool cannot take it. */
function nativeOf(view: View<"environment">, all: View<"environment">[]): Fields {
  const skipped = Object.entries(view.fields).filter(([key, value]) => value === false || lastWith(all, key) !== view);
  // A field under `x-<target>` is still the source's, and not a key of the tool's file.
  return {
    ...nativeFields({ ...view, own: new Set() }, ["description", ...skipped.map(([key]) => key)]),
    ...view.verbatim,
  };
}

/** Specs merge by top-level key, and the last wins. Returns the hooks that replace a tool's missing setup step. */
export function emitEnvironments(emission: Emission): Spec<"hook">[] {
  const views = emission.source.specs.environment.flatMap((spec) => viewsOf(emission, spec));
  return [...groupBy(views, ({ target }): Target => target)].flatMap(([target, own]) => {
    const layout = target.environments;
    const last = own.at(-1);
    if (!layout || !last) return [];
    const environment: Environment = Object.assign({}, ...own.map(({ fields }) => fields));
    const native: Fields = Object.assign({}, ...own.map((view) => nativeOf(view, own)));
    const setup = environment.setup === false ? [] : asList(environment.setup);
    const specs = own.map(({ spec }) => spec);
    const files = layout.write({ ...environment, setup }, native, (lastWith(own, "dev-commands") ?? last).lose);
    for (const { verbatim, lose } of files.length > 0 ? [] : own) for (const key of Object.keys(verbatim)) lose(key);
    for (const { file, format, fields, required, sets = [] } of files) {
      const entries = entriesOf(fields, sets);
      const defaults = entries.length > 0 ? defaultsOf(required) : [];
      addEntries(emission, target, { file, format }, specs, [...defaults, ...entries]);
    }
    const setupView = lastWith(own, "setup") ?? last;
    if (layout.setupScript && setup.length > 0) {
      const marker = markerFor(emission, [target], setupView.spec.origin.file.path, "hash");
      const content = `#!/bin/sh\n${marker}set -e\n${setup.join("\n")}\n`;
      addFile(emission, layout.setupScript, content, [target], specs).executable = true;
    }
    return layout.setupByHook && setup.length > 0 ? [setupHook(setupView, setup)] : [];
  });
}
