/** What runs for one hook in one tool: a command that the tool runs itself, or settings for the adapter. */
import type { Source } from "../../ir/source.ts";
import { asList, type Fields, lookUp, withoutUndefined } from "../../syntax/data.ts";

import type { View } from "../view.ts";
import type { Host } from "./adapter.ts";
import type { HookForm } from "./hook-form.ts";
import { type PlaceScript, placeScripts, textIn } from "./scripts.ts";
import { joinWords, withRoot, withTargetName } from "./shell.ts";

/** Fields that the adapter carries out, whatever the tool has. */
export const ADAPTER_FIELDS = ["if", "decision", "failClosed", "cwd", "env", "shell", "commandWindows"] as const;

export type Run = { settings: Fields } | { command: string; args?: string[] };

export function needsAdapter(view: View<"hook">, { layout, facts }: Host, { terms, type }: HookForm): boolean {
  if (type !== "command" || !layout.adapter) return false;
  if (!layout.adapter.dialect.relay) return terms === "portable";
  const isLacking = (field: string) => !lookUp(facts.keys, field) && !view.own.has(field) && field !== "commandWindows";
  return ADAPTER_FIELDS.some((field) => view.fields[field] && isLacking(field));
}

export function secondsOf({ fields, own, verbatim }: View<"hook">, { facts }: Host): number | undefined {
  const native = verbatim[facts.keys?.timeout ?? "timeout"];
  if (typeof native === "number") return inSeconds(facts, native);
  return fields.timeout && (own.has("timeout") ? inSeconds(facts, fields.timeout) : fields.timeout);
}

/** A timeout in the tool's own terms. */
export function inSeconds({ timeoutUnit, millisecondsFrom }: Host["facts"], timeout: number): number {
  return timeoutUnit === "milliseconds" || (millisecondsFrom && timeout >= millisecondsFrom) ? timeout / 1000 : timeout;
}

export function timeoutFields({ facts }: Host, seconds: number | undefined): Fields {
  const isLong = Math.ceil(seconds ?? 0) >= (facts.millisecondsFrom ?? Number.POSITIVE_INFINITY);
  const timeout =
    seconds && (facts.timeoutUnit === "milliseconds" || isLong ? Math.round(seconds * 1000) : Math.ceil(seconds));
  return { [facts.keys?.timeout ?? "timeout"]: timeout };
}

/** One for each of the hook's commands. With `asLine`, `args` become part of the command. */
export function runsOf(
  source: Source,
  view: View<"hook">,
  host: Host,
  form: HookForm,
  { place, asLine }: { place: PlaceScript; asLine: boolean },
): Run[] {
  const { fields } = view;
  const { layout, facts, target } = host;
  const adapted = needsAdapter(view, host, form);
  return asList(fields.command).map((written) => {
    let texts = written;
    const placeAndRead: PlaceScript = (script) => {
      texts += textIn(script.asset);
      return place(script);
    };
    const placed = (text: string, isWord: boolean): string => {
      const anchor = adapted ? fields.cwd !== undefined : layout.root?.moves === true && fields.shell !== "powershell";
      return placeScripts(view, source.scripts, text, { place: placeAndRead, anchor, isWord });
    };
    const args = fields.args?.length ? fields.args.map((word) => placed(word, true)) : undefined;
    // With `args` the command is one program, unless it is plainly a line that they are added to.
    const isProgram = fields.args !== undefined && !/^["']|^[^/\s]+\s/.test(written);
    const command = placed(written, isProgram);
    const line = isProgram
      ? joinWords([command, ...(args ?? [])])
      : [command, ...(args ? [joinWords(args)] : [])].join(" ");
    const direct = isProgram && args ? { command, args } : { command: line };
    if (adapted) {
      const own = Object.fromEntries(ADAPTER_FIELDS.map((field) => [field, fields[field]]));
      if (fields.commandWindows) own.commandWindows = placed(fields.commandWindows, true);
      const async = lookUp(facts.keys, "async") ? undefined : fields.async;
      return {
        settings: withoutUndefined({ matcher: form.matcher, ...own, async, timeout: secondsOf(view, host), ...direct }),
      };
    }
    const isNamed = texts.includes("AGNOSTIC_AI_TARGET");
    if (direct.args && lookUp(facts.keys, "args") && !asLine && !isNamed) return direct;
    const rooted = withRoot(line, layout, texts.includes("CLAUDE_PROJECT_DIR"));
    return { command: isNamed ? withTargetName(rooted, target.id) : rooted };
  });
}
