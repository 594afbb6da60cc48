/** Whether a hook that loads does what it seems to. */
import { posix } from "node:path";
import { fileSchema } from "../../../../capabilities/schemas/index.ts";
import { SOURCE_FOLDER } from "../../../ir/kinds.ts";
import { isVendored } from "../../../read/list.ts";
import { lookUp } from "../../../syntax/data.ts";
import { readScript } from "../../../syntax/shell/commands.ts";
import { shellNamed } from "../../../syntax/shell/programs.ts";
import { narrow, valueSpan } from "../../fixes/edits.ts";
import type { Problem } from "../../rule.ts";
import { brief, codeList, isBlank } from "../../views/fields.ts";
import { handlerRule } from "../../views/handlers.ts";
import { exists, leavesProject, wouldBeIgnored } from "../../views/paths.ts";

const ignoredField = handlerRule("AGF710", function* (handler) {
  const { subject, schema, fields, type, path, group, known, event, facts } = handler;
  const { document, kind } = subject;
  const problem = (key: string, why: string): Problem => ({
    at: document.locate([...path, key], "key"),
    message: `\`${key}\` ${why}`,
    help: `Remove \`${key}\`.`,
  });
  const isSet = (key: string): boolean =>
    !isBlank(fields[key]) && fields[key] !== false && lookUp(facts.keys, key) !== undefined;
  for (const [key, types] of Object.entries(schema.onlyFor ?? {})) {
    if (isSet(key) && type !== undefined && !types.includes(String(type)))
      yield problem(key, `counts only in a handler of type ${codeList(types)}`);
  }
  if (path.length > group.length && !isBlank(fields.matcher)) {
    const help = "Move it up, beside the `hooks` list that holds this handler.";
    yield { ...problem("matcher", "is not read inside a handler, so it limits nothing"), help };
  }
  if (isSet("once") && kind !== "skill" && kind !== "command")
    yield problem("once", "counts only in a skill's frontmatter, so this hook runs every time");
  if (isSet("if") && known.length > 0 && known[0]?.matcher !== "tool") {
    yield { ...problem("if", `tests a tool call, and ${event} has none, so this hook never runs`), severity: "error" };
  }
});

const INTERPRETER = /^(?:node|bun|deno|tsx|python[\d.]*|ruby|perl|php|source|uv)$/;
const SCRIPT = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|ps1)$/;

/** The scripts that a command runs for certain. One that it tests for, or runs in another folder, may be absent. */
function scriptsOf(command: string): string[] {
  const { commands } = readScript(command.replaceAll("$(git rev-parse --show-toplevel)", "$GIT_PROJECT_DIR"));
  if (commands.some(({ program }) => /^(?:\[\[?|test|cd|pushd)$/.test(program))) return [];
  return commands.flatMap(({ path, program, args: rest, isGuess }) => {
    if (isGuess || /\s/.test(path)) return [];
    const isRunner = /^(?:npx|bunx)$/.test(program);
    const [name = "", ...args] = isRunner ? rest.filter((arg) => arg !== "-y") : [program, ...rest];
    if (!shellNamed(name) && !INTERPRETER.test(name)) return path.includes("/") && name && !isRunner ? [path] : [];
    const script = args.find((arg) => !arg.startsWith("-") && arg !== "run");
    return script && SCRIPT.test(script) && !args.some((arg) => /^-\w?[ce]$/.test(arg)) ? [script] : [];
  });
}

const missingScript = handlerRule("AGF004", function* ({ subject, commands, fields }, project) {
  const { document, scope, plugin, path: file, tool } = subject;
  const rootVariable = fileSchema(tool.id, "plugin").plugin?.rootVariable;
  for (const { text, path } of fields.cwd === undefined ? commands : []) {
    for (const written of scriptsOf(text)) {
      const [, variable, script = written] = /^\$\{?(\w+)(?::-[^/]*|\})?\/(.*)$/s.exec(written) ?? [];
      const inPlugin = variable !== undefined && variable === rootVariable;
      // A plugin's other paths start in whichever project uses it.
      if (inPlugin ? plugin === undefined : plugin !== undefined || (variable && !variable.endsWith("_PROJECT_DIR")))
        continue;
      const bases = inPlugin ? [plugin ?? ""] : [scope, "", posix.dirname(file)];
      const paths = bases.map((base) => posix.join(base, script));
      const [first = ""] = paths;
      if (
        /^[~/]|[$`%*?{\\:]/.test(script) ||
        leavesProject(first) ||
        isVendored(first) ||
        first.startsWith(`${SOURCE_FOLDER}/scripts/`)
      )
        continue;
      if (paths.some((each) => exists(project, each)) || wouldBeIgnored(project, first)) continue;
      if (
        subject.draft &&
        project.source?.scripts.some((asset) => posix.basename(asset.path) === posix.basename(script))
      )
        continue;
      const at = narrow(valueSpan(document, path), script);
      yield {
        at,
        message: `this hook runs \`${brief(first)}\`, which does not exist`,
        help: "Correct the path, or add the script.",
      };
    }
  }
});

export const HOOK_BEHAVIOUR_RULES = [ignoredField, missingScript];
