/** The adapter has no dependencies, so it has its own matcher for `.gitignore` patterns. The two must agree. */
import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findCovered } from "../../src/adapter/paths.ts";
import { gitignoreMatcher } from "../../src/syntax/globs.ts";

const ROOT = resolve("/no-such-project");
const NAMES = ["a", "b", "ab", "A", ".env", "a.md", "{a,b}", "(a)", "[a]"];
const WILDCARDS = ["*", "**", "?", "a*", "*.md", ".*", "[ab]", "[!a]", "[a-c]*", "\\[a\\]"];

const joined = (parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const pattern = fc
  .tuple(
    fc.constantFrom("", "", "!"),
    fc.constantFrom("", "/"),
    joined([...NAMES, ...WILDCARDS]),
    fc.constantFrom("", "/"),
  )
  .map((parts) => parts.join(""))
  // The two differ for `name/**`, which the last test shows, and for a bare `/**`, which the adapter does not special-case.
  .filter((line) => !/^!?[^/]*\/\*\*\/?$/.test(line));

test("the adapter covers the files that the same lines ignore", () => {
  const agree = fc.property(fc.array(pattern, { minLength: 1, maxLength: 3 }), joined(NAMES), (lines, path) => {
    const isCovered = findCovered(lines, [resolve(ROOT, path)], ROOT) !== undefined;
    expect(isCovered).toBe(gitignoreMatcher(lines).ignores(path));
  });
  fc.assert(agree, { numRuns: 2000, seed: 1 });
});

test("`name/**` matches at any depth in the adapter, and only at the top in git", () => {
  expect(findCovered(["secrets/**"], [resolve(ROOT, "app/secrets/key")], ROOT)).toBeDefined();
  expect(gitignoreMatcher("secrets/**").ignores("app/secrets/key")).toBe(false);
});
