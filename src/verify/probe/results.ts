/** Compares what the probe observed with what the gaps of the build predict. */

import type { Gap } from "../../ir/output.ts";
import { dropsItem } from "./marked-build.ts";
import type { NotTested, Observation } from "./test-cases.ts";

type Delivery =
  | "arrived"
  | "arrived twice"
  | "arrived too early"
  | "missing"
  | "left out as reported"
  /** The source excludes this target, and the item did not arrive there. */
  | "excluded"
  | "leaked"
  | "not probed"
  | "skipped";

export interface ProbeResult {
  result: Delivery;
  /** False where the registry predicts something else. */
  expected: boolean;
  note?: string;
  /** The native file that causes the result, if there is one. */
  file?: string;
}

/** A difference between the source and a native file, which keeps an item from a client or may do so. */
export interface FileMismatch {
  path: string;
  note: string;
  isCertain: boolean;
}

interface Prediction {
  isIntended: boolean;
  gaps: readonly Gap[];
  mismatch?: FileMismatch;
}

export function compareWithPrediction(
  seen: Observation | NotTested,
  { isIntended, gaps, mismatch }: Prediction,
): ProbeResult {
  const reported = (code: Gap["code"]): Gap | undefined => gaps.find((gap) => gap.code === code);
  const explainedBy = (result: Delivery, gap: Gap | undefined, note?: string): ProbeResult => ({
    result,
    expected: gap !== undefined,
    note: gap ? `${gap.code}: ${gap.loss}` : note,
  });
  const leftOut = gaps.find(dropsItem);
  if (isIntended && mismatch && !leftOut)
    return {
      result: mismatch.isCertain ? "missing" : "not probed",
      expected: false,
      note: mismatch.note,
      file: mismatch.path,
    };
  if ("skipReason" in seen) {
    if (!isIntended) return { result: "excluded", expected: true };
    return leftOut
      ? explainedBy("left out as reported", leftOut)
      : { result: "not probed", expected: true, note: seen.skipReason };
  }
  const { copies, early, note } = seen;
  if (!isIntended)
    return copies === 0 ? { result: "excluded", expected: true } : explainedBy("leaked", reported("AGF208"));
  if (copies === 0) {
    const loss = leftOut ?? gaps.find(({ code, feature }) => code === "AGF206" && /\.(?:file|name)$/.test(feature));
    // An AGF203 note on one field, or on the tool's editor, does not explain why the whole item is missing.
    const doubt = gaps.find(({ code, feature }) => code === "AGF203" && !feature.includes("."));
    return loss ? explainedBy("left out as reported", loss) : explainedBy("missing", doubt, note);
  }
  if (leftOut) return { result: "arrived", expected: false, note: `${leftOut.code} says that it is left out` };
  if (copies > 1) return explainedBy("arrived twice", reported("AGF207"), copies > 2 ? `${copies} times` : note);
  const warned = gaps.find(({ feature }) => feature === "rule.early");
  return early ? explainedBy("arrived too early", warned) : { result: "arrived", expected: true, note };
}
