/** `agf add` beside `skills add`: one skill from the same local repository, for the same five tools. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { AGF, ENV, makeProject, peakOf, printTable, Samples, timed } from "./measure.ts";
import { commonFiles, contentOf, SIZES, TARGETS } from "./workload.ts";

const PACKAGE = "skills@1.7.4";
const CACHE = join(tmpdir(), "agf-bench-skills");
const SKILLS = join(CACHE, "node_modules/.bin/skills");
const AGENTS = ["claude-code", "codex", "cursor", "gemini-cli", "github-copilot"];

export function compareAdding(runs: number, seed: number): void {
  if (Number.parseInt(process.versions.node, 10) < 22) {
    console.log(
      "\n`skills add` needs Node 22, so adding a skill is not compared. Run the benchmark with Node 22 or later.",
    );
    return;
  }
  if (!existsSync(SKILLS))
    execFileSync("npm", ["install", "--prefix", CACHE, "--loglevel=error", PACKAGE], { stdio: "inherit" });
  const files = commonFiles(contentOf(SIZES.large, seed), ".");
  const name = `${Object.keys(files)
    .find((path) => path.endsWith("/SKILL.md"))
    ?.split("/")
    .at(-2)}`;
  const repository = makeProject(files);
  for (const args of [
    ["add", "-A"],
    ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Add skills"],
  ])
    execFileSync("git", args, { cwd: repository, env: ENV });

  const rows = Object.entries({ "file:// URL": pathToFileURL(repository).href, folder: repository }).map(
    ([form, source]) => {
      const commands = {
        agf: [AGF, "add", source, "--skill", name, "--yes"],
        skills: [SKILLS, "add", source, "--skill", name, "--yes", "--agent", ...AGENTS],
      };
      const samples = new Samples();
      const measure = (how: typeof timed, argv: string[]): number => {
        const root = makeProject({ "agnostic-ai.yaml": TARGETS });
        const value = how(argv, root);
        if (!existsSync(join(root, ".claude/skills", name, "SKILL.md")))
          throw new Error(`${argv.join(" ")} installed nothing`);
        return value;
      };
      for (let run = 0; run < runs; run++)
        for (const [tool, argv] of Object.entries(commands)) samples.add(tool, measure(timed, argv));
      const [ours, theirs] = [samples.median("agf"), samples.median("skills")];
      return [
        form,
        ours,
        theirs,
        `${(theirs / ours).toFixed(1)}x`,
        measure(peakOf, commands.agf),
        measure(peakOf, commands.skills),
      ];
    },
  );
  printTable("Adding one skill, in ms", [
    ["source", "agf add", "skills add", "x skills", "agf, peak MiB", "skills, peak MiB"],
    ...rows,
  ]);
}
