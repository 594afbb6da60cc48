/** A guard must know what each tool of a client does. A new release of a client may add a tool. */
import { expect, test } from "vitest";
import { hostOf } from "../../src/emit/guards/adapter.ts";
import { classOf } from "../../src/emit/guards/tool-classes.ts";
import { targetsNamed } from "../../targets/index.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { project } from "../support/project.ts";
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
