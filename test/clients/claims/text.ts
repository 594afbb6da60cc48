import { expect } from "vitest";
import { count } from "../../support/count.ts";
import { type Area, page } from "./area.ts";

const tour = { script: [{ read: "other/c.txt" }, { read: "src/a.ts" }, { read: "api/b.txt" }] };

/** How often the mark stands in the request before each turn of the tour, and in the one after it. */
async function growth({ run }, mark) {
  const { turns } = await run(tour);
  return turns.slice(-4).map(({ text }) => count(text, mark));
}

const always = (mark) => ({ native: async (trial) => expect(await growth(trial, mark)).toEqual([1, 1, 1, 1]) });

/** The first request names the scope and a file, and that file has the rule. */
const indexed = (mark, scope) => async (trial) => {
  const line = (await trial.run(tour)).first.split("\n").find((text) => text.includes(scope));
  const named = Object.entries<string>(trial.app.tree()).filter(
    ([path, text]) => text.includes(mark) && line?.includes(path),
  );
  expect(named).toHaveLength(1);
  expect(await growth(trial, mark)).toEqual([0, 0, 0, 0]);
};

const globs = {
  native: async (trial) => expect(await growth(trial, "IN_GLOB")).toEqual([0, 0, 1, 1]),
  degraded: indexed("IN_GLOB", "src/**/*.ts"),
};

export const text: Area = {
  specs: () => ({
    "AGNOSTIC_AI.md": "# Shop\n\nIN_ROOT\n",
    "rules/always.md": page({ alwaysApply: true }, "IN_ALWAYS"),
    "rules/typed.md": page({ description: "Types: strict", globs: ["src/**/*.ts"] }, "IN_GLOB"),
    "rules/service.md": page({ scope: "api" }, "IN_FOLDER"),
    "rules/chosen.md": page({ description: "When money is involved", alwaysApply: false }, "IN_CHOSEN"),
    "rules/by-hand.md": page({ alwaysApply: false }, "IN_MANUAL"),
  }),
  files: { "other/c.txt": "c\n", "src/a.ts": "a\n", "api/b.txt": "b\n" },
  checks: {
    instructions: always("IN_ROOT"),
    rule: always("IN_ALWAYS"),
    "rule.globs": globs,
    // No client acts on it; the claim is that a rule with the key stays scoped.
    "rule.description": { native: globs.native },
    "rule.scope": {
      native: async (trial) => expect(await growth(trial, "IN_FOLDER")).toEqual([0, 0, 0, 1]),
      degraded: indexed("IN_FOLDER", "api/"),
    },
    "rule.early": {
      only: ["cline"],
      degraded: async (trial) => expect(await growth(trial, "IN_FOLDER")).toEqual([1, 1, 1, 1]),
    },
    "rule.described": { degraded: indexed("IN_CHOSEN", "When money is involved") },
    "rule.manual": {
      async degraded(trial) {
        expect(await growth(trial, "IN_MANUAL")).toEqual([0, 0, 0, 0]);
        expect(count((await trial.run({ commands: [{ name: "by-hand" }] })).first, "IN_MANUAL")).toBe(1);
      },
    },
  },
};

export const imports: Area = {
  specs: () => ({ "AGNOSTIC_AI.md": "# Shop\n\n@docs/style.md\n\n@~/mine.md\n" }),
  config: "sync: { resolve-imports: passthrough }\n",
  // agf inlines a rule's imports, so the claim is about rules that are written by hand.
  files: {
    "docs/style.md": "IN_IMPORT\n",
    "docs/more.md": "IN_MORE\n",
    ".claude/rules/own.md": "@../../docs/more.md\n",
  },
  checks: {
    "rule.imports": { native: async ({ run }) => expect(count((await run()).first, "IN_MORE")).toBe(1) },
    "instructions.imports": {
      native: async ({ run }) => expect(count((await run()).first, "IN_IMPORT")).toBe(1),
      degraded: async ({ run }) =>
        expect((await run()).first.match(/IN_IMPORT|@docs\/style.md/g)).toEqual(["@docs/style.md"]),
    },
    "instructions.outside-imports": {
      async native({ app, run }) {
        const approved = { hasTrustDialogAccepted: true, hasClaudeMdExternalIncludesApproved: true };
        const home = { "mine.md": "IN_HOME\n", ".claude.json": { projects: { [app.root]: approved } } };
        expect(count((await run({ home })).first, "IN_HOME")).toBe(1);
      },
      async degraded({ run }) {
        const { first } = await run({ home: { "mine.md": "IN_HOME\n" } });
        expect(first.match(/# Shop|IN_HOME/g)).toEqual(["# Shop"]);
      },
    },
  },
};
