/** Writes the guards: hooks, permission rules and ignore lists. */
import { goesTo } from "../../ir/source.ts";
import { unique } from "../../syntax/data.ts";
import { excludedToolRules } from "../config/mcp-tools.ts";
import type { Emission } from "../emission.ts";
import type { Target } from "../target.ts";
import { ADAPTER_FOLDER } from "./adapter.ts";
import { emitHooks } from "./hooks.ts";
import { emitIgnore, emitPermissions } from "./permissions.ts";
import { rulesOf } from "./rules.ts";

export function emitGuards(emission: Emission): void {
  emitHooks(emission);
  const specs = emission.source.specs.settings.map((spec) => ({ spec, rules: rulesOf(spec, emission.diagnostics) }));
  for (const target of emission.targets) {
    const rules = specs.flatMap((entry) => (goesTo(entry.spec, target.id) ? entry.rules : []));
    rules.push(...excludedToolRules(emission, target));
    emitPermissions(emission, target, rules, emitIgnore(emission, target, rules));
  }
}

/** The files, and the folders (ending in `/`), that `emitGuards` can produce for a target. */
export function guardPaths({ capabilities, hooks, permissions, ignore, settings }: Target): string[] {
  const { lists, keys, policy, switches } = permissions ?? {};
  const paths = [
    hooks?.file,
    hooks && `${hooks.scripts}/`,
    hooks?.adapter && ADAPTER_FOLDER,
    ...Object.keys(capabilities.kinds.hook?.events ?? {}).map((event) => hooks?.runner?.file.replace("EVENT", event)),
    lists?.file,
    keys?.file,
    policy?.file,
    policy?.own?.file,
    (policy?.enable ?? switches) && settings?.file,
    ignore?.file,
  ];
  return unique(paths.filter((path) => path !== undefined));
}
