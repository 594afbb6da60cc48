import { describe, expect, test } from "vitest";
import { gitignoreMatcher, lintIgnoreMatcher, pathListMatcher, unmanagedMatcher } from "../../src/syntax/globs.ts";

describe.each([
  ["sync.unmanaged", unmanagedMatcher],
  ["lint.ignore", lintIgnoreMatcher],
  ["doctor.check-references.ignore", pathListMatcher],
])("%s", (_, matcher) => {
  test.each([
    ["{CLAUDE,AGENTS}.md", "AGENTS.md", "GEMINI.md"],
    ["{a,b}/", "b/c/d.md", "c/d.md"],
    ["a/{b,c/{d,e}}.md", "a/c/e.md", "a/e.md"],
    ["a/*.md", "a/.b.md", "a/b/c.md"],
    ["a/?.md", "a/b.md", "a/bc.md"],
    ["a/[bc].md", "a/c.md", "a/d.md"],
    ["a/@(b|c).md", "a/c.md", "a/d.md"],
    ["./a/b.md", "a/b.md", "c/a/b.md"],
    ["/a/", "a/b/c.md", "ab/c.md"],
    ["app/[id]/AGENTS.md", "app/[id]/AGENTS.md", "app/x/AGENTS.md"],
    ["app/[...slug]/", "app/[...slug]/AGENTS.md", "app/x/AGENTS.md"],
    ["app/(shop)/*.md", "app/(shop)/AGENTS.md", "app/x/AGENTS.md"],
    ["{{name}}/*.md", "{{name}}/AGENTS.md", "x/AGENTS.md"],
    ["{a,b}/*.md", "{a,b}/AGENTS.md", "c/AGENTS.md"],
    ["a{/*.md", "a{/AGENTS.md", "a/AGENTS.md"],
    ["!a/*.md", "!a/b.md", "b/c.md"],
    ["a/{1..99999999}.md", "a/{1..99999999}.md", "a/x.md"],
  ])("%s matches %s and not %s", (entry, yes, no) => {
    expect([yes, no].filter(matcher([entry]))).toEqual([yes]);
  });

  test("an empty entry matches nothing", () => {
    expect(matcher(["", "/", "./"])("a.md")).toBe(false);
  });
});

test("`**` crosses folders, except in `sync.unmanaged`", () => {
  const matchers = [pathListMatcher, lintIgnoreMatcher, unmanagedMatcher];
  expect(matchers.map((matcher) => matcher(["a/**/d.md"])("a/b/c/d.md"))).toEqual([true, true, false]);
});

test(".gitignore lines match no path outside their folder", () => {
  const { ignores, unignores } = gitignoreMatcher("*.md\n!keep.md\n");
  const paths = ["a.md", "A.MD", "keep.md", "../a.md", "/a.md", ""];
  expect(paths.filter(ignores)).toEqual(["a.md", "A.MD"]);
  expect(paths.filter(unignores)).toEqual(["keep.md"]);
});
