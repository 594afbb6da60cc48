import { expect, test } from "vitest";
import { compareWithPrediction } from "../../src/verify/probe/results.ts";

test.each([
  [{ copies: 1 }, true, "", "arrived", true],
  [{ copies: 1 }, true, "AGF201 hook.other-events", "arrived", false],
  [{ copies: 1, early: true }, true, "", "arrived too early", false],
  [{ copies: 2 }, true, "", "arrived twice", false],
  [{ copies: 2 }, true, "AGF207 rule.copies", "arrived twice", true],
  [{ copies: 0 }, true, "", "missing", false],
  [{ copies: 0 }, true, "AGF202 rule.globs", "missing", false],
  [{ copies: 0 }, true, "AGF203 rule.nested-file", "missing", false],
  [{ copies: 0 }, true, "AGF203 rule", "missing", true],
  [{ copies: 0 }, true, "AGF206 skill.description", "missing", false],
  [{ copies: 0 }, true, "AGF206 instructions.file", "left out as reported", true],
  [{ copies: 0 }, true, "AGF201 mcp.sse", "left out as reported", true],
  [{ copies: 0 }, false, "", "excluded", true],
  [{ copies: 1 }, false, "", "leaked", false],
  [{ copies: 1 }, false, "AGF208 skill.target", "leaked", true],
  [{ skipReason: "no way" }, true, "", "not probed", true],
])("%j, meant: %s, with the gap `%s` is: %s", (seen, isIntended, gap, result, expected) => {
  const [code, feature] = gap.split(" ");
  expect(compareWithPrediction(seen, { isIntended, gaps: gap ? [{ code, feature }] : [] })).toMatchObject({
    result,
    expected,
  });
});
