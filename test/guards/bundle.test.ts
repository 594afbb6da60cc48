import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/project.ts";
import { emitted } from "./support.ts";

const RULES = { "settings/s.yaml": { permissions: { deny: ["Bash(rm *)"] } } };

test("the adapter is one script that loads only Node's modules, and has nothing of this machine in it", async () => {
  const { files } = await emitted(["codex", "cline", "opencode"], RULES);
  const scripts = Object.keys(files).filter((path) => path.startsWith(".agents/agf/") && !path.endsWith(".json"));
  expect(scripts).toEqual([".agents/agf/hook.cjs"]);
  const code = files[".agents/agf/hook.cjs"];
  expect(code.match(/require\(.*?\)/g).filter((call) => !call.startsWith('require("node:'))).toEqual([]);
  expect(code).not.toContain(REPOSITORY);
  // People review this file, so it keeps the comments of its source.
  expect(code).toContain("/** JSON from a tool or a script");
});

test("a formatter and linter with other settings finds nothing in generated code", async () => {
  const app = await emitted(["amp", "opencode"], RULES);
  const paths = [".agents/agf/hook.cjs", ".amp/plugins/agf.ts", ".opencode/plugins/agf.js"];
  const biome = join(REPOSITORY, "node_modules/@biomejs/biome/bin/biome");
  const check = () => spawnSync(process.execPath, [biome, "ci", ...paths], { cwd: app.root, encoding: "utf8" });
  expect(check().status).toBe(0);
  app.write({ [paths[0]]: app.read(paths[0]).replace(/.*biome-ignore-all.*/g, "") });
  expect(check().status).toBe(1);
});
