import { expect, it } from "vitest";
import { project } from "../support/project.ts";
import { hooks, json, plan } from "./support.ts";

it("counts a hook only for the tools that get it, though all of them run the adapter", async () => {
  const settings = { hooks: hooks("Notification", "notify"), permissions: { deny: ["Read(.env)"] } };
  const p = project({ ".claude/settings.json": json(settings) });
  const { tools } = await plan(p, { target: ["claude", "codex", "gemini"], shareHooks: true });
  expect(tools.map(({ target, gained }) => [target, gained.hook, gained.settings])).toEqual([
    ["claude", undefined, undefined],
    ["codex", undefined, 1],
    ["gemini", 1, 1],
  ]);
});
