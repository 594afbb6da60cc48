import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import which from "which";
import { project } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

/** How each shell is asked for the completions of a line. */
const ASK = {
  bash: (line) =>
    `. ./script; COMP_WORDS=(${line
      .split(" ")
      .map((word) => `'${word}'`)
      .join(" ")}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _agf; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: (line) => `source script; complete -C '${line}'`,
  // zsh completes only on a terminal. Each line here has one completion, which the tab puts in.
  zsh: (line) => `zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell 'autoload compinit; compinit -u -D; . ./script; agf() { print -r -- $@[-1] > word; exit }'
    zpty -w shell $'${line}\\t'; while zpty -r shell >/dev/null; do :; done; cat word`,
};

describe.each(Object.keys(ASK))("%s", (shell) => {
  test.skipIf(IS_WINDOWS || !which.sync(shell, { nothrow: true }))(
    "completes commands, options and their values",
    () => {
      const app = project();
      app.write({ script: app.agf("completion", shell).stdout });
      const complete = (line) =>
        execFileSync(shell, ["-c", ASK[shell](line)], {
          cwd: app.root,
          env: app.env,
          encoding: "utf8",
          timeout: 20_000,
        })
          .replace(/\t.*/g, "")
          .trim();
      const expected = {
        "agf compi": "compile",
        "agf sync --wat": "--watch",
        "agf compile -t gem": "gemini",
        "agf packs upd": "update",
        "agf new ski": "skill",
        "agf completion z": "zsh",
      };
      expect(Object.fromEntries(Object.keys(expected).map((line) => [line, complete(line)]))).toEqual(expected);
    },
  );
});

test("another shell is wrong usage", () => {
  expect(project().agf("completion", "constructor")).toMatchObject({ code: 2, stdout: "" });
});
