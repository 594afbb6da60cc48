/** Reads a script's result as Claude Code would, and answers in the tool's own format. */
import { writeFileSync } from "node:fs";
import { type Answers, type EventFile, FAILURE_PREFIX, GATES } from "./dialect.ts";
import { asObject, asText, type JsonObject, parseObject } from "./json.ts";
import type { ScriptResult, Settings } from "./script.ts";

export interface Outcome {
  decision?: "allow" | "ask" | "deny";
  reason?: string;
  /** The call's new arguments. */
  input?: JsonObject;
  /** Text for the model. */
  context?: string;
  /** Text for the user. */
  message?: string;
  /** Why the turn is to end. */
  halt?: string;
}

/** One thing to say, with its text or input. */
type Part = [kind: keyof Answers, value: unknown];

const STOPS = ["Stop", "SubagentStop"];
const TEXT_IS_CONTEXT = ["SessionStart", "UserPromptSubmit"];
const CUT = "\n(The rest is cut.)";
export const NO_REASON = "Blocked by a hook.";

function block(reason: string | undefined): Outcome {
  return { decision: "deny", reason: reason || NO_REASON };
}

function question(reason: string | undefined): Outcome {
  return { decision: "ask", reason: reason || "A hook holds back this call." };
}

function joinLines(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n");
}

function outcomeIn(reply: JsonObject, event: string): Outcome {
  const own = asObject(reply.hookSpecificOutput) ?? {};
  // A plugin's script may see which tool has started it, and then put its context where that tool takes it.
  const context = asText(own.additionalContext ?? reply.additionalContext ?? reply.additional_context);
  const outcome: Outcome = { context, message: asText(reply.systemMessage) };
  if (event === "PreToolUse") outcome.input = asObject(own.updatedInput);
  if (reply.continue === false) return { ...outcome, halt: asText(reply.stopReason) || NO_REASON };
  const permission = asObject(own.decision);
  // The same goes for its refusal or its question. An approval counts only in Claude Code's keys.
  const held = [reply.permissionDecision, reply.permission].find((word) => word === "deny" || word === "ask");
  const decision = own.permissionDecision ?? permission?.behavior ?? reply.decision ?? held;
  const otherReason = reply.permissionDecisionReason ?? reply.agent_message;
  const reason = asText(own.permissionDecisionReason ?? permission?.message ?? reply.reason ?? otherReason);
  if (decision === "deny" || reply.decision === "block") return { ...outcome, ...block(reason) };
  if (decision === "allow" || decision === "approve") return { ...outcome, decision: "allow", reason };
  // Whatever else holds a call back, such as `defer`, must not let it through.
  return decision && GATES.includes(event) ? { ...outcome, ...question(reason) } : outcome;
}

/** What Claude Code would make of a script's result. It reads a JSON reply whatever the exit code. */
export function outcomeOf({ status, stdout, stderr }: ScriptResult, event: string, settings: Settings): Outcome {
  const reply = parseObject(stdout);
  const said = reply && !settings.decision ? outcomeIn(reply, event) : {};
  if (status === 2) return said.decision === "deny" ? said : { ...said, ...block(stderr.trim()) };
  if (status !== 0) {
    const failure = `${FAILURE_PREFIX}${settings.command}\` failed: ${stderr.trim() || `exit ${status}`}`;
    if (settings.failClosed && said.decision !== "deny") return block(failure);
    return Object.values(said).some(Boolean) ? said : { message: failure };
  }
  if (settings.decision === "stdout") {
    if (stdout.trim() === "" || reply?.decision === "allow") return {};
    return (reply?.decision === "ask" ? question : block)(asText(reply?.reason));
  }
  return !reply && TEXT_IS_CONTEXT.includes(event) ? { context: stdout.trim() } : said;
}

/** One outcome for a call that changes several files: the strictest, with every text. */
export function combine(outcomes: Outcome[], calls: number): Outcome {
  const texts = (key: "reason" | "context" | "message" | "halt", list = outcomes): string =>
    joinLines(...new Set(list.map((outcome) => outcome[key])));
  const having = (decision: Outcome["decision"]): Outcome[] =>
    outcomes.filter((outcome) => outcome.decision === decision);
  const approved = calls > 0 && having("allow").length === calls ? "allow" : undefined;
  const decision = (["deny", "ask"] as const).find((strict) => having(strict).length > 0) ?? approved;
  const input = outcomes.find((outcome) => outcome.input)?.input;
  const reason = texts("reason", having(decision));
  return { decision, reason, input, context: texts("context"), message: texts("message"), halt: texts("halt") };
}

/** What to say for an outcome, with the answers that the tool has. What the tool cannot do never ends in an approval. */
export function partsOf(
  outcome: Outcome,
  { claude: event, answers, maxContext }: EventFile,
  rewrite: (input: JsonObject) => JsonObject | undefined,
): Part[] {
  let { decision, reason, context, message, halt } = outcome;
  const input = outcome.input && decision !== "deny" && rewrite(outcome.input);
  if (halt && GATES.includes(event)) [decision, reason] = ["deny", halt];
  if (decision === "ask" && !answers.ask) [decision, reason] = ["deny", `${reason} (This needs the user's approval.)`];
  if (outcome.input && decision !== "deny" && !(input && answers.input)) {
    [decision, reason] = ["deny", `A hook wants this call changed to: ${JSON.stringify(outcome.input)}`];
  }
  if (decision === "deny" && !answers.deny) {
    if (event.startsWith("PostToolUse")) context = joinLines(reason, context);
    else message = joinLines(reason, message);
  }
  if (halt && !answers.halt && !STOPS.includes(event)) message = joinLines(halt, message);
  if (context && !answers.context)
    message = joinLines(message, `This tool cannot give the model a hook's context: ${context}`);
  if (context && maxContext && context.length > maxContext) context = context.slice(0, maxContext - CUT.length) + CUT;
  const parts: Part[] = [
    ["input", decision !== "deny" && input],
    [decision ?? "none", reason || "Allowed by a hook."],
    ["context", context],
    ["halt", halt],
    ["message", message],
  ];
  return parts.filter(([, value]) => value);
}

/** Adds one of the dialect's answers to `reply`, with `value` in the place of "$". */
function fill(reply: JsonObject, template: object, value: unknown): JsonObject {
  for (const [key, part] of Object.entries(template)) {
    if (typeof part !== "object") reply[key] = part === "$" ? value : part;
    else reply[key] = fill((reply[key] ?? (Array.isArray(part) ? [] : {})) as JsonObject, part, value);
  }
  return reply;
}

/** Prints the answer, and sets the exit code. */
export function answer(parts: Part[], answers: Answers, mustAnswer: boolean): void {
  const reply = {};
  for (const [kind, value] of parts) {
    const template = answers[kind];
    if (typeof template === "object") fill(reply, template, value);
    else if (template === "$") console.log(value);
    else if (template !== undefined || kind === "message") console.error(value);
    if (typeof template === "number") process.exitCode = template;
  }
  // `console.log` takes some milliseconds to set up its stream.
  if (mustAnswer || Object.keys(reply).length > 0) writeFileSync(1, `${JSON.stringify(reply)}\n`);
}
