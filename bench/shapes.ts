/** The projects that every command is timed on: three sizes, and shapes that stress one thing each. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TARGET_IDS } from "../capabilities/ids.ts";
import { AGF, ENV, makeProject, timed } from "./measure.ts";
import { agfFiles, contentOf, type Files, inPlaceFiles, packageFiles, SIZES } from "./workload.ts";

/** Each makes a new project that has a source and no outputs yet. */
export function shapes(seed: number): Record<string, () => string> {
  const sized =
    (size: keyof typeof SIZES, more: () => Files = () => ({})) =>
    () =>
      makeProject({ ...agfFiles(contentOf(SIZES[size], seed)), ...more() });
  const inPlace =
    (size: keyof typeof SIZES, more: () => Files = () => ({})) =>
    () =>
      makeProject({ ...inPlaceFiles(contentOf(SIZES[size], seed)), ...more() });
  const numbered = (count: number, entry: (n: number) => [string, string | Uint8Array]): Files =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
  const longRule = (): string =>
    contentOf({ ...SIZES.small, rules: 2800 }, seed)
      .rules.map(({ body }) => body)
      .join("\n");
  const allow = Array.from({ length: 130_000 }, (_, n) => `Bash(tools/task-${n}.sh --all:*)`);
  return {
    small: sized("small"),
    large: sized("large"),
    huge: sized("huge"),
    "small in place": inPlace("small"),
    "large in place": inPlace("large"),
    "huge in place": inPlace("huge"),
    "20 packages": sized("small", () => packageFiles(20, seed, false)),
    "200 packages": sized("small", () => packageFiles(200, seed, false)),
    "20 packages in place": inPlace("small", () => packageFiles(20, seed, true)),
    "200 packages in place": inPlace("small", () => packageFiles(200, seed, true)),
    "all targets": sized("large", () => ({ "agnostic-ai.yaml": `targets: [${TARGET_IDS.join(", ")}]\n` })),
    monorepo() {
      const root = sized("small", () =>
        numbered(100_000, (n) => [`packages/p${n % 500}/src/d${n % 7}/f${n}.ts`, ""]),
      )();
      execFileSync("git", ["add", "packages"], { cwd: root, env: ENV });
      return root;
    },
    "60 MB of assets": sized("small", () =>
      numbered(60, (n) => [
        `.agnostic-ai/skills/skill-${n % 6}/assets/${n}.bin`,
        new Uint8Array(1_000_000).fill(n + 128),
      ]),
    ),
    "3 MB rule": sized("small", () => ({
      ".agnostic-ai/rules/long.md": `---\nglobs: "*.ts"\n---\nKeep @types/node pinned.\n\n${longRule()}`,
    })),
    "5 MB settings": sized("small", () => ({
      ".claude/settings.json": JSON.stringify({ permissions: { allow } }, null, 2),
    })),
  };
}

const SOURCE_RULE = ".agnostic-ai/rules/rule-0.md";

export function isInPlace(root: string): boolean {
  return !existsSync(join(root, SOURCE_RULE));
}

/** The source file of the rule that the benchmark edits. */
export function firstRule(root: string): string {
  return isInPlace(root) ? ".claude/rules/rule-0.md" : SOURCE_RULE;
}

/** Times `adopt --apply`, a check and `lint` on each tarball of real agent files in `folder`. */
export function timeCorpus(folder: string): (string | number)[][] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".tar.gz"))
    .map((name) => {
      const root = makeProject({});
      execFileSync("tar", ["-xzf", join(folder, name), "-C", root]);
      const lint = timed([AGF, "lint"], root, [0, 1]);
      const adopt = timed([AGF, "adopt", "--move", "--apply"], root);
      return [name.replace(".tar.gz", ""), lint, adopt, timed([AGF, "compile", "--check"], root, [0, 1])];
    });
}
