/** `agf add` of a built plugin gives back the specs that it was built from. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { textFor } from "../../src/emit/text.ts";
import { allSpecs } from "../../src/ir/source.ts";
import { build } from "../../src/modes/index.ts";
import { page } from "../support/emitted.ts";
import { FIVE, project, source } from "../support/project.ts";

const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const words = fc
  .array(fc.constantFrom("plain", "a: b", "# x", '"quoted"', "it's", "ünï 日本", "[1]", "yes", "50%", "`code`"), {
    minLength: 1,
    maxLength: 4,
  })
  .map((list) => list.join(" "));
const body = fc.array(words, { minLength: 1, maxLength: 3 }).map((lines) => `Text ${lines.join("\n\n")}`);
const hookOptions = {
  timeout: maybe(fc.integer({ min: 1, max: 90 })),
  env: maybe(fc.record({ MODE: words })),
  failClosed: maybe(fc.constant(true)),
};

const FIELDS = {
  rule: fc.oneof(
    fc.record({ description: maybe(words) }),
    fc.record({ description: maybe(words), globs: fc.subarray(["src/**/*.ts", "**/*.sql"], { minLength: 1 }) }),
    fc.record({ description: maybe(words), alwaysApply: fc.constant(false) }),
  ),
  skill: fc.record({ description: words, license: maybe(words), "disable-model-invocation": maybe(fc.constant(true)) }),
  command: fc.record({
    description: words,
    "argument-hint": maybe(words),
    "allowed-tools": maybe(fc.constant(["Read"])),
  }),
  agent: fc.record({
    description: words,
    tools: maybe(fc.subarray(["Read", "Grep", "Bash", "mcp__mcp0__query"], { minLength: 1 })),
    model: maybe(fc.constant("sonnet")),
  }),
  hook: fc.record({
    event: fc.constantFrom("PreToolUse", "PostToolUse"),
    matcher: maybe(fc.constantFrom("Bash", "Edit|Write", "mcp__mcp0__.*")),
    command: fc.constantFrom("true", "sh .agnostic-ai/scripts/run.sh", ".agnostic-ai/scripts/run.sh 'a b'"),
    ...hookOptions,
  }),
  mcp: fc.oneof(
    fc.record({
      command: fc.constant("sh"),
      args: fc.constant([".agnostic-ai/scripts/run.sh"]),
      env: maybe(fc.constant({ KEY: "${KEY}" })),
    }),
    fc.record({ type: fc.constant("http"), url: fc.constant("https://example.com/mcp") }),
  ),
  settings: fc.record({
    permissions: fc.record({ deny: fc.constant(["Bash(rm *)"]), ask: maybe(fc.constant(["Edit(db/**)"])) }),
  }),
  ignore: fc.constant({}),
};

function filesOf(kind, index, fields, text) {
  const name = `${kind}${index}`;
  const json = JSON.stringify(kind === "hook" ? { ...fields, command: `${fields.command} ${index}` } : fields);
  if (["hook", "mcp", "settings"].includes(kind)) return { [`${kind.replace(/s?$/, "s")}/${name}.yaml`]: json };
  if (kind === "ignore") return { [`ignore/${name}.md`]: `${name}.key\n` };
  const content = page(json, text);
  if (kind !== "skill") return { [`${kind}s/${name}.md`]: content };
  return { [`skills/${name}/SKILL.md`]: content, [`skills/${name}/bin/go.sh*`]: `echo ${index}\n` };
}

const sources = fc
  .tuple(
    ...Object.entries(FIELDS).map(([kind, fields]) =>
      fc
        .array(fc.tuple(fields, body), { minLength: 1, maxLength: 3 })
        .map((all) => all.map(([own, text], index) => filesOf(kind, index, own, text))),
    ),
  )
  .map((all) => Object.assign({ "scripts/run.sh*": "exit 0\n" }, ...all.flat()));

/**
 * An installed plugin has its scripts in another folder, puts its name before a command's, and names its hooks anew.
 * It also says whose model a name is, and a manual skill keeps the file that tells Codex so.
 */
async function specsOf({ root }) {
  const built = await build({ cwd: root });
  expect(built.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return allSpecs(built.source)
    .map(({ kind, name, fields, body, assets, only, except }) => ({
      kind,
      name: kind === "hook" ? `${fields.command}`.at(-1) : name.replace(/^kit:/, ""),
      fields: JSON.parse(
        JSON.stringify({ ...fields, model: fields.model?.claude ?? fields.model }).replace(
          /(?:\\")?\$\{\w+\}\/\.agents\/agf\/plugins\/kit(?:\\")?\//g,
          ".agnostic-ai/",
        ),
      ),
      text: textFor(body, "claude"),
      assets: assets
        .filter(({ path }) => path !== "agents/openai.yaml")
        .map(({ path, content, executable }) => [path, `${content}`, executable]),
      only,
      except,
    }))
    .sort((a, b) => `${a.kind} ${a.name}`.localeCompare(`${b.kind} ${b.name}`));
}

test("agf add of the built plugin gives back the same specs", { timeout: 120_000 }, async () => {
  const config = "plugin: { name: kit, version: 1.0.0, description: A kit, author: Team }\n";
  const property = fc.asyncProperty(sources, async (specs) => {
    const [author, user] = [project(source(FIVE, specs, config)), project(source(FIVE))];
    expect(author.agf("plugin", "build")).toMatchObject({ code: 0 });
    const added = user.agf("add", author.path("dist/plugin"), "--yes");
    expect(added.code, added.stderr).toBe(0);
    expect(await specsOf(user)).toEqual(await specsOf(author));
  });
  await fc.assert(property, {
    seed: 20,
    numRuns: Number(process.env.AGF_RUNS ?? 6),
    endOnFailure: true,
    errorWithCause: true,
  });
});
