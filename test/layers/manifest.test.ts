import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, readTree, scratch, source } from "../support/project.ts";

const TEXTS = {
  mcps: ["command: one\n", "command: two\n", "command: one\ntarget: cursor\n", "command: one\ndisabled: true\n"],
  hooks: ["command: one\n", "command: two\n", "command: one\ntarget: cursor\n", "command: two\ndisabled: true\n"],
};
const edit = fc.record({
  layer: fc.constantFrom("", "local/"),
  folder: fc.constantFrom("mcps", "hooks"),
  name: fc.constantFrom("a", "b"),
  /** Past the texts: the spec is removed. */
  text: fc.nat(4),
});

/** An entry that is in place is not moved, so the order of a file's lines may depend on its past. */
const toolFiles = (root) =>
  Object.entries(readTree(root))
    .filter(([path]) => !path.startsWith(".agnostic-ai/"))
    .map(([path, text]) => [path, text.split(/,?\n/).sort()]);

async function freshCopy(app, withLocal) {
  const root = join(scratch(), "project");
  for (const path of ["agnostic-ai.yaml", ".agnostic-ai"])
    cpSync(app.path(path), join(root, path), { recursive: true });
  for (const name of ["manifest", ".sync-state", ".history", ...(withLocal ? [] : ["local"])])
    rmSync(join(root, ".agnostic-ai", name), { recursive: true, force: true });
  await compile({ cwd: root });
  return root;
}

test("whatever the two layers have been through, the manifest is the team's, and the files are as if written anew", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.array(edit, { maxLength: 4 }), { minLength: 2, maxLength: 4 }),
    async (runs) => {
      const app = project(
        source(["claude", "cursor"], { "AGNOSTIC_AI.md": "Team.\n" }, "gitignore: { enabled: true }\n"),
      );
      for (const edits of runs) {
        for (const { layer, folder, name, text } of edits) {
          const [path, content] = [`.agnostic-ai/${layer}${folder}/${name}.yaml`, TEXTS[folder][text]];
          if (!content) app.remove(path);
          else app.write({ [path]: folder === "hooks" ? `event: Stop\n${content}` : content });
        }
        const { written, diagnostics } = await compile({ cwd: app.root });
        expect([written, diagnostics.filter(({ code }) => !/^AGF20[23]$/.test(code))]).toEqual([true, []]);
      }
      const [team, mine] = [await freshCopy(app, false), await freshCopy(app, true)];
      expect(app.read(".agnostic-ai/manifest")).toBe(readFileSync(join(team, ".agnostic-ai/manifest"), "utf8"));
      expect(toolFiles(app.root)).toEqual(toolFiles(mine));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
});
