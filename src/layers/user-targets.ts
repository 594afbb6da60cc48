/** Builds the user-level variant of each target, for `--global`: the same formats, in the files of the home folder. */
import { posix } from "node:path";
import { has } from "../../capabilities/support.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import { TARGETS } from "../../targets/index.ts";
import type { UserPlaces } from "../../targets/types.ts";
import { USERS } from "../../targets/users.ts";
import { realPathIn } from "../disk/read.ts";
import { ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import type { HookLayout } from "../emit/guards/layout.ts";
import type { Target } from "../emit/target.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import { folderNamedBy, type Home } from "./home.ts";
import { withSupport } from "./target-variants.ts";

/** Starts the adapter from cmd, which has no `$HOME`. The home folder's real path would tie the file to one machine. */
const FROM_CMD = `node -e "require(require('os').homedir()+'/FILE')()"`;

/** Returns a function that maps a tool's default path to the place that its environment variables have moved it to. */
export function moverOf({ root }: Home, { moves = {} }: UserPlaces): (path: string) => string {
  const moved = Object.entries(moves).flatMap(([variable, paths]) => {
    const folder = folderNamedBy(variable, root);
    return folder ? Object.entries(paths).map(([from, to]) => ({ from, to: posix.join(folder, to) })) : [];
  });
  return (path) => {
    const move = moved.find(({ from }) => `${path}/`.startsWith(`${from}/`));
    return move ? posix.join(move.to, path.slice(move.from.length)) : path;
  };
}

function userHooks(id: string, hooks: HookLayout, file: string, runner: string | undefined): HookLayout {
  const launch = Object.entries(hooks.adapter?.launch ?? {}).map(([key, { quoting }]) => [
    key,
    { quoting, run: quoting === "windows" || quoting === "unquoted" ? FROM_CMD : 'node "${HOME}/FILE"' },
  ]);
  const beside = posix.join(posix.dirname(file), posix.relative(posix.dirname(hooks.file), hooks.scripts));
  return {
    ...hooks,
    file,
    otherFiles: undefined,
    runner: hooks.runner && runner ? { ...hooks.runner, file: runner } : undefined,
    // The path is put into commands without quotes, so it must have only safe characters.
    scripts: !runner && /^[\w./-]+$/.test(beside) ? beside : `${ADAPTER_FOLDER}scripts/${id}`,
    root: { braces: hooks.root?.braces, find: hooks.root?.find && "git rev-parse --show-toplevel 2>/dev/null || pwd" },
    adapter: hooks.adapter && {
      ...hooks.adapter,
      searches: undefined,
      userLevel: true,
      launch: Object.fromEntries(launch),
    },
  };
}

/** The registry's facts, with what the tool reads at user level in place of what it reads in a project. */
function userFacts({ capabilities }: Target, places: UserPlaces, move: (path: string) => string): Capabilities {
  const entries = Object.entries(capabilities.kinds).map(([kind, facts]) => {
    const paths = places.reads?.[kind as ItemKind] ?? [];
    const reads = paths.map((path) => ({
      path: move(path),
      copies: facts.reads?.find((read) => read.path === path)?.copies ?? "unknown",
      partly: facts.reads?.find((read) => read.path === path)?.partly,
    }));
    const own = {
      // The cap is on a project's files.
      instructions: { nested: [], fallback: [], firstOf: [], caps: undefined },
      hook: paths.length > 0 ? {} : { alsoRuns: undefined },
    }[kind];
    return [kind, { ...facts, reads, ...own }];
  });
  const approvals = capabilities.approvals?.filter(({ kinds }) => kinds.join() === "hook");
  return { ...capabilities, approvals, kinds: Object.fromEntries(entries) };
}

function userTarget(home: Home, project: Target): Target {
  const places = USERS[project.id]?.user ?? {};
  const { kinds, ...formats } = places.only ?? {};
  const facts = { ...project.capabilities, kinds: { ...project.capabilities.kinds, ...kinds } };
  const target = { ...project, ...formats, capabilities: facts };
  const move = moverOf(home, places);
  const inFile = <Layout>(layout: Layout | undefined, path: string | undefined) =>
    layout && path ? { ...layout, file: move(path) } : undefined;
  const inFolder = <Layout>(layout: Layout | undefined, path: string | undefined) =>
    layout && path ? { ...layout, folder: move(path) } : undefined;

  const rules = inFolder(target.rules && { ...target.rules, instructionsName: "instructions.global" }, places.rules);
  const { always: _, ...modes } = rules?.modes ?? {};
  const policy = inFile(target.permissions?.policy, places.policy);
  const layouts = {
    instructions: inFile({ block: true as const }, places.instructions),
    // Where there is an instruction file, the rules go into it, so that one file can be linked to from several tools.
    rules: rules && places.instructions ? { ...rules, modes } : rules,
    skills: inFolder(target.skills, places.skills),
    commands: inFolder(target.commands, places.commands),
    agents: inFolder(target.agents, places.agents),
    mcp: inFile(target.mcp, places.mcp),
    settings: inFile(target.settings, places.settings),
    hooks:
      target.hooks && places.hooks
        ? userHooks(target.id, target.hooks, move(places.hooks), places.runner && move(places.runner))
        : undefined,
    permissions: {
      ...target.permissions,
      keys: inFile(target.permissions?.keys, places.settings),
      lists: inFile(target.permissions?.lists, places.lists),
      policy: policy && { ...policy, enable: undefined, own: undefined },
    },
  };
  const text = layouts.instructions ?? rules;
  const needs: Record<ItemKind, unknown> = {
    instructions: text,
    rule: text,
    skill: layouts.skills,
    command: layouts.commands ?? layouts.skills,
    agent: layouts.agents,
    mcp: layouts.mcp,
    settings: layouts.settings ?? layouts.hooks,
    hook: layouts.hooks,
    ignore: undefined,
    review: undefined,
    environment: undefined,
  };
  let capabilities = userFacts(target, places, move);
  for (const kind of (Object.keys(needs) as ItemKind[]).filter((name) => !needs[name])) {
    const loss = `it has no known user-level location for ${nounOf(kind)}s`;
    const help = "Keep it in a project's source, or limit it with `targets`.";
    capabilities = withSupport(capabilities, kind, "unsupported", { loss, help });
  }
  if (target.commands && !layouts.commands && layouts.skills && !has(capabilities, "skill.disable-model-invocation")) {
    const loss =
      "it has no user-level location for commands, so each command becomes a skill, which the model can also start";
    capabilities = withSupport(capabilities, "command", "degraded", { loss });
  }
  return {
    id: target.id,
    base: "~/",
    signs: [layouts.settings, layouts.instructions].flatMap((layout) => layout?.file ?? []),
    capabilities,
    ...layouts,
  };
}

/** All targets. Tools whose instruction files are links to one file share that file, as in a project. */
export function userTargets(home: Home): Target[] {
  const first = new Map<string, Target["instructions"]>();
  return TARGETS.map((project) => {
    const target = userTarget(home, project);
    const real = target.instructions && realPathIn(home.root, target.instructions.file);
    if (real && !first.has(real)) first.set(real, target.instructions);
    return real ? { ...target, instructions: first.get(real) } : target;
  });
}
