/** Builds the personal variant of a target, for the local layer: the same formats, in files that belong to one person. */
import { supportOf } from "../../capabilities/support.ts";
import type { PersonalPlaces } from "../../targets/types.ts";
import { USERS } from "../../targets/users.ts";
import { ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import type { HookLayout } from "../emit/guards/layout.ts";
import type { Target } from "../emit/target.ts";
import { type ItemKind, SOURCE_FOLDER } from "../ir/kinds.ts";
import { lookUp } from "../syntax/data.ts";
import { type Loss, withSupport } from "./target-variants.ts";

/** The adapter's data differs from the team's, so personal hooks have a copy of their own, at the same depth. */
const PERSONAL_ADAPTER_FOLDER = ADAPTER_FOLDER.replace(/\/$/, ".local/");

export const NO_PERSONAL_FILE = {
  cause: "no-personal-file",
  loss: "it has no personal file for this kind of spec, so it does not get the spec from the local layer",
} satisfies Loss;
const UNGUARDED =
  "its own rules miss some forms of a command, and it has no personal file for a hook that checks those";

/** The kinds that no tool takes from the home folder. */
const PROJECT_KINDS: readonly ItemKind[] = ["review", "environment", "ignore"];

/** What the user can do about a spec for which a tool has no personal file. */
export function noPersonalFileHelp(kind: ItemKind): string {
  const move = PROJECT_KINDS.includes(kind)
    ? `Share it with the team in \`${SOURCE_FOLDER}/\``
    : "Move it to your home source and run `agf compile --global`";
  const ignore = kind === "hook" || kind === "mcp" ? ", list the tool's file in the team's `.gitignore`" : "";
  return `${move}${ignore}, or limit it to other tools with \`targets\`.`;
}

export function personalPlaces({ id }: Target): PersonalPlaces {
  return USERS[id]?.personal ?? {};
}

function personalHooks(hooks: HookLayout, file: string | undefined): HookLayout {
  // The layout is kept even with no file: the hooks of other tools must still know that this tool may run them too.
  if (!file) return { ...hooks, adapter: undefined };
  const adapter = hooks.adapter && { ...hooks.adapter, folder: PERSONAL_ADAPTER_FOLDER };
  return { ...hooks, file, scripts: `${hooks.scripts}.local`, adapter };
}

/** Removes the support that depends on a generated hook, for a tool that has no personal file for hooks. */
function withoutGuards({ ignore, permissions }: Target, capabilities: Target["capabilities"]): Target["capabilities"] {
  const rest =
    ignore || permissions?.lists ? capabilities : withSupport(capabilities, "ignore", "unsupported", NO_PERSONAL_FILE);
  const { settings } = rest.kinds;
  if (!settings || !permissions?.leaky) return rest;
  const deny = {
    level: "degraded",
    loss: UNGUARDED,
    help: noPersonalFileHelp("settings"),
    evidence: rest.evidence,
  } as const;
  return { ...rest, kinds: { ...rest.kinds, settings: { ...settings, traits: { ...settings.traits, deny } } } };
}

/** The tool's shared files that could hold personal entries beside the team's, if git ignores them. */
export function entryFilesOf({ mcp, settings, hooks, permissions }: Target): string[] {
  // A runner is generated for the team, and starts only the team's hooks.
  return [mcp, settings, hooks?.runner ? undefined : hooks, permissions?.lists].flatMap((layout) => layout?.file ?? []);
}

/** What the personal variant of a target depends on in one project. */
interface ProjectFacts {
  /** The tool has no instruction file of its own here and loads another tool's. A personal file would stop that. */
  fallsBack?: boolean;
  /** The shared files that the team keeps out of git. Personal entries can go straight into them. */
  ignored?: ReadonlySet<string>;
  /** The limit on the size of instructions, if the team's settings raise it. */
  instructionsLimit?: number;
}

export function personalTarget(target: Target, { fallsBack, ignored, instructionsLimit }: ProjectFacts = {}): Target {
  const { instructions, twins } = personalPlaces(target);
  const { hooks, mcp, settings, permissions, rules } = target;
  const twinOf = (layout?: { file: string }): string | undefined =>
    layout && (lookUp(twins, layout.file) ?? (ignored?.has(layout.file) ? layout.file : undefined));
  const twinned = <Layout extends { file: string }>(layout: Layout | undefined): Layout | undefined =>
    layout && { ...layout, file: twinOf(layout) ?? layout.file };

  const facts = target.capabilities.kinds.instructions;
  const cap = facts?.caps?.file;
  const caps = cap && { ...facts.caps, file: { ...cap, limit: instructionsLimit ?? cap.limit } };
  // Files in subfolders, and files that other tools read too, belong to the team.
  const alone = facts && { ...facts, caps: caps ?? facts.caps, nested: [], reads: [], fallback: [], firstOf: [] };
  let capabilities: Target["capabilities"] = {
    ...target.capabilities,
    kinds: { ...target.capabilities.kinds, instructions: alone },
  };
  const lacking: ItemKind[] = ["review", "environment"];
  if (!twinOf(hooks)) lacking.push("hook");
  if (!twinOf(mcp)) lacking.push("mcp");
  for (const kind of lacking) capabilities = withSupport(capabilities, kind, "unsupported", NO_PERSONAL_FILE);
  if (!twinOf(hooks)) capabilities = withoutGuards(target, capabilities);

  const asRule = rules?.modes.always !== undefined && (!instructions || fallsBack);
  const file = instructions?.file ?? target.instructions?.file;
  const policy = twinned(permissions?.policy);
  return {
    ...target,
    capabilities,
    instructions:
      asRule || !file ? undefined : { file, block: instructions && !instructions.replaces ? true : undefined },
    rules: rules && { ...rules, instructionsName: "instructions.local" },
    mcp: twinned(mcp),
    settings: twinned(settings),
    hooks: hooks && personalHooks(hooks, twinOf(hooks)),
    permissions: {
      ...permissions,
      lists: twinned(permissions?.lists),
      policy: policy && { ...policy, own: twinned(policy.own) },
    },
  };
}

export function hasKind({ capabilities }: Target, kind: ItemKind): boolean {
  return supportOf(capabilities, kind).level !== "unsupported";
}

/** The files with a fixed name that the team has, or may get later, for these tools. */
export function teamFiles(targets: readonly Target[]): Set<string | undefined> {
  return new Set(
    targets.flatMap(({ instructions, mcp, settings, hooks, ignore, permissions: { lists, policy } = {} }) =>
      [instructions, instructions?.retreat, mcp, settings, hooks, ignore, lists, policy, policy?.own].map(
        (layout) => layout?.file,
      ),
    ),
  );
}

/** A test for the paths that only a personal target could write. */
export function personalPathsOf(targets: readonly Target[]): (path: string) => boolean {
  const places = targets.map(personalPlaces);
  const files = new Set(
    places.flatMap(({ instructions, twins = {} }) => [instructions?.file, ...Object.values(twins)]),
  );
  const scripts = targets.flatMap((target) => personalTarget(target).hooks?.scripts ?? []);
  const folders = [PERSONAL_ADAPTER_FOLDER, ...scripts.map((folder) => `${folder}/`)];
  return (path) => files.has(path) || folders.some((folder) => path.startsWith(folder));
}
