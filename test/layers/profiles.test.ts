import { expect, test } from "vitest";
import { home, problems } from "./support.ts";

const WORK = { env: { CLAUDE_CONFIG_DIR: "~/work" } };

function twoProfiles() {
  const user = home(["claude", "codex"], { "AGNOSTIC_AI.md": "Hi.\n", "hooks/h.yaml": "event: Stop\ncommand: say\n" });
  expect([user.agf("compile").code, user.agf("compile", WORK).code]).toEqual([0, 0]);
  return user;
}

test("eject hands over the files of both profiles", () => {
  const user = twoProfiles();
  const paths = Object.keys(user.files());
  expect(user.agf("eject").code).toBe(0);
  expect([Object.keys(user.files()), user.read("work/CLAUDE.md"), user.read("work/settings.json")]).toEqual([
    paths,
    "Hi.\n",
    user.read(".claude/settings.json"),
  ]);
});

test("eject --clean keeps the other profile's records, and says so", () => {
  const user = twoProfiles();
  expect(problems(user.agf("eject", "--clean", "--json"))).toEqual([
    expect.stringMatching(/^AGF020 ~\/work\/CLAUDE.md/),
  ]);
  expect(Object.keys(user.files())).toEqual(["work/CLAUDE.md", "work/settings.json"]);
  expect([problems(user.agf("eject", "--clean", "--json", WORK)), user.files()]).toEqual([[], {}]);
});
