/** A guard must know what each tool of a client does. A new release of a client may add a tool. */
import { expect, test } from "vitest";
import { hostOf } from "../../src/emit/guards/adapter.ts";
import { classOf } from "../../src/emit/guards/tool-classes.ts";
import { targetsNamed } from "../../targets/index.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { project, source } from "../support/project.ts";
import { runClient } from "./support.ts";

/** The names in a request's list of tools, in any of the protocols. */
function namesIn(tools) {
  return tools.flatMap((tool) => {
    const inner = tool.functionDeclarations ?? tool.tools;
    return inner ? namesIn(inner) : (tool.function?.name ?? tool.name ?? tool.type);
  });
}

test.each(Object.keys(CLIENT_PROBES))("each tool that %s offers to the model is classified", async (id) => {
  const { turns } = await runClient(id, project({ "a.txt": "" }));
  const host = hostOf(targetsNamed([id])[0]);
  const offered = namesIn(turns[0].body.tools);
  expect(offered.filter((name) => !classOf(host, name))).toEqual([]);
  expect(offered.map((name) => classOf(host, name))).toEqual(expect.arrayContaining(["runs", "writes"]));
});

test("Claude Code's Monitor, which runs a command, is held by a deny rule and seen by a shell guard", async () => {
  const app = project({
    ...source(["claude"], {
      "hooks/h.yaml": "on: before-tool\nmatch: shell\ncommand: sh tools/guard.sh\n",
      "settings/s.yaml": "permissions: { deny: ['Bash(touch denied)'] }\n",
    }),
    "tools/guard.sh": "! grep -q guarded || exit 2\n",
    "sub/keep": "",
  });
  app.agf("compile");
  const names = ["denied", "guarded", "free"];
  const monitor = (name) => ({
    call: { name: "Monitor", input: { description: "d", timeout_ms: 5000, command: `touch ${name}` } },
  });
  // After the `cd`, Claude Code starts its hooks in `sub`.
  await runClient("claude", app, { script: [{ shell: "cd sub" }, ...names.map(monitor), { shell: "sleep 1" }] });
  expect(names.filter((name) => app.has(`sub/${name}`))).toEqual(["free"]);
});
