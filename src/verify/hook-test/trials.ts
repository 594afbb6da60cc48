/** Runs one hook of the source against a sample event for each target. Nothing has to be compiled first. */
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { supportOf } from "../../../capabilities/support.ts";
import { type Emission, newEmission } from "../../emit/emission.ts";
import { ADAPTER_CODE, adapterWords, dialectOf, type Host } from "../../emit/guards/adapter.ts";
import { type Run, runsOf, secondsOf } from "../../emit/guards/handlers.ts";
import { formOf } from "../../emit/guards/hook-form.ts";
import { hostsOf } from "../../emit/guards/hooks.ts";
import { matches } from "../../emit/guards/matcher.ts";
import { type Route, routesOf } from "../../emit/guards/routes.ts";
import { isProgram, type PlaceScript } from "../../emit/guards/scripts.ts";
import { withoutPrefixes } from "../../emit/guards/shell.ts";
import type { Target } from "../../emit/target.ts";
import { viewOf } from "../../emit/view.ts";
import { goesTo, type Source, type Spec } from "../../ir/source.ts";
import { type Fields, lookUp, valueAt } from "../../syntax/data.ts";
import { inScratchFolder } from "../children.ts";
import { claudePayload, nativePayload, type Sample } from "./sample.ts";
import { type Answered, type Verdict, verdictOf } from "./verdict.ts";

const DEFAULT_SECONDS = 60;

export type Trial =
  | { target: string; verdict: "skipped"; reason: string }
  | ({ target: string; event: string; payload: Fields } & Verdict & Answered);

interface Bench {
  emission: Emission;
  root: string;
  /** Holds the adapter. */
  folder: string;
  /** The name of a folder in the root, for the scripts' copies. */
  copies: string;
  sample: Sample;
}

/** Copies a script as a compile does. The copy lies as deep in the project, since a script may look upwards from itself. */
function copier({ emission, root, copies }: Bench, { target, layout }: Host): PlaceScript {
  return (script) => {
    const path = posix.join(copies, target.id, ...layout.scripts.split("/").slice(2), script.name);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, copies, ".gitignore"), "*\n");
    writeFileSync(join(root, path), script.asset.content, { mode: isProgram(emission.source, script) ? 0o755 : 0o644 });
    return path;
  };
}

function programOf(run: Run, { target, layout }: Host, route: Route, { root, folder }: Bench): string[] {
  if ("settings" in run)
    return [process.execPath, join(folder, "hook.cjs"), ...adapterWords(target.id, route.event, run.settings)];
  if (!run.args) return ["sh", "-c", withoutPrefixes(run.command, layout)];
  return [run.command, ...run.args].map((word) => word.replaceAll("${CLAUDE_PROJECT_DIR}", () => root));
}

/** Whether the tool would start the hook for this event at all. */
function isWanted(host: Host, { matcher, event }: Route, payload: Fields, native: Fields): boolean {
  const key = host.layout.adapter?.dialect.fields?.tool_name?.[0] ?? "tool_name";
  const name = valueAt(native, key.split("."));
  if (!matcher || host.facts.events[event]?.matcher !== "tool") return true;
  const names = host.facts.matcherSyntax === "claude" ? [name, payload.tool_name] : [name];
  return names.some((candidate) => matches(matcher, String(candidate), host.facts.matcherSyntax));
}

function trialsOf(bench: Bench, spec: Spec<"hook">, target: Target): Trial[] {
  const { emission, root, folder, sample } = bench;
  const skipped = (reason: string): Trial[] => [{ target: target.id, verdict: "skipped", reason }];
  const hosts = hostsOf(emission);
  const host = hosts.find((candidate) => candidate.target === target);
  if (!goesTo(spec, target.id))
    return skipped(spec.fields.disabled ? "the hook has `disabled: true`" : "the hook is not meant for it");
  if (!host) return skipped("it has no hooks");
  const view = viewOf(emission, spec, target);
  const form = formOf(view, host, hosts);
  if (form.type !== "command") return skipped(`only a command can be tried, and this hook's type is \`${form.type}\``);
  let lost = "";
  const routes = routesOf(host, form, (trait) => {
    const support = supportOf(target.capabilities, `hook.${trait}`);
    if (support.level !== "native") lost = support.loss;
  });
  if (routes.length === 0) return skipped(lost);

  const servers = emission.source.specs.mcp.map(({ name }) => name);
  writeFileSync(join(folder, `${target.id}.json`), JSON.stringify({ ...dialectOf(host, servers), userLevel: true }));
  const trials = routes.flatMap((route) => {
    const original = claudePayload(host, form, route, sample, root);
    const payload = nativePayload(host, route, original);
    if (!payload || !isWanted(host, route, original, payload)) return [];

    const usual = host.facts.events[route.event]?.defaultSeconds ?? host.facts.defaultSeconds ?? DEFAULT_SECONDS;
    return runsOf(emission.source, view, host, form, { place: copier(bench, host), asLine: false }).map(
      (run): Trial => {
        // A tool that tests `if` itself is not here to do so, and the adapter does it in the same way.
        const filtered = "command" in run && view.fields.if && lookUp(host.facts.keys, "if");
        const [program = "", ...args] = programOf(
          filtered ? { settings: { ...run, if: view.fields.if } } : run,
          host,
          route,
          bench,
        );
        const { status, stdout, stderr, error } = spawnSync(program, args, {
          cwd: root,
          env: {
            ...process.env,
            ...view.fields.env,
            CLAUDE_PROJECT_DIR: root,
            AGNOSTIC_AI_TARGET: target.id,
            [`${target.id.toUpperCase()}_PROJECT_DIR`]: root,
          },
          input: JSON.stringify(payload),
          encoding: "utf8",
          timeout: Math.ceil((secondsOf(view, host) ?? usual) * 1000),
          killSignal: "SIGKILL",
        });
        const answered = { exitCode: status, stdout: stdout ?? "", stderr: stderr ?? error?.message ?? "" };
        return {
          target: target.id,
          event: route.event,
          ...verdictOf(host, route.event, answered),
          payload,
          ...answered,
        };
      },
    );
  });
  return trials.length > 0 ? trials : skipped("the hook would not run for this call");
}

/** `targets` are all the enabled ones, and `wanted` those to try. */
export function testHook(
  { root, source, targets }: { root: string; source: Source; targets: Target[] },
  spec: Spec<"hook">,
  wanted: Target[],
  sample: Sample,
): Promise<Trial[]> {
  const emission = newEmission(source, targets, false);
  return inScratchFolder(async (folder) => {
    writeFileSync(join(folder, "hook.cjs"), ADAPTER_CODE);
    const copies = `.${basename(folder)}`;
    try {
      return wanted.flatMap((target) => trialsOf({ emission, root, folder, copies, sample }, spec, target));
    } finally {
      rmSync(join(root, copies), { recursive: true, force: true });
    }
  });
}
