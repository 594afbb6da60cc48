/** A real client drops a skill, subagent or server for its name exactly when a compile says so. */
import { expect, test } from "vitest";
import { toolsNamed } from "../../capabilities/index.ts";
import { build } from "../../src/modes/index.ts";
import { SERVER_RECORDER } from "../../src/verify/session/recorders.ts";
import { page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";
import { CLIENTS, OTHER_CLIENTS, runClient } from "./support.ts";

const ODD = ["plain", "Upper", "a_b", "a b", "a.c", "café", "_lead", "-lead", ".dot", "tail-", "9th", "c++", "x"];
const LONG = [50, 51, 64, 65].map((length) => "n".repeat(length));

test.each(toolsNamed([...CLIENTS, ...OTHER_CLIENTS]).filter(({ names }) => names))("$id", async (tool) => {
  const { id, names: rules = {} } = tool;
  const named = (kind, names) =>
    [...names, ...(rules[kind]?.reserved ?? [])].map((name, index) => ({ kind, name, mark: `${kind}${index}mark` }));
  const items = [...named("skill", [...ODD, ...LONG]), ...named("agent", [...ODD, ...LONG])];
  if (rules.mcp) items.push(...named("mcp", ["plain"]));
  // A client may list the project's files, so no file is named after its mark.
  const specs = items.map(({ kind, name, mark }, index) =>
    kind === "mcp"
      ? [`mcps/${index}.yaml`, JSON.stringify({ name, command: "node", args: ["server.cjs"] })]
      : [`${kind}s/${index}.md`, page(`name: ${JSON.stringify(name)}\ndescription: ${mark}`)],
  );
  const app = project({ ...source([id], Object.fromEntries(specs)), "server.cjs": SERVER_RECORDER });
  expect(app.agf("compile").code).toBe(0);
  const { gaps } = await build({ cwd: app.root });
  const { last } = await runClient(id, app, { script: [{ shell: "true" }] });

  const arrives = ({ kind, name, mark }) => last.includes(kind === "mcp" ? `mcp__${name}__` : mark);
  const isReported = ({ kind, name }) =>
    gaps.some(({ code, feature, item }) => code !== "AGF202" && feature === `${kind}.name` && item.name === name);
  const labels = (list) => list.map(({ kind, name }) => `${kind} ${name}`);
  expect(labels(items.filter((item) => !arrives(item)))).toEqual(labels(items.filter(isReported)));
});
