/** Sets what was seen against what the run's gaps predict. */
import type { Gap } from "../ir/output.ts";
import type { Sighting, Untried } from "./trials/trial.ts";

export type Result =
  | "arrived"
  | "arrived twice"
  | "arrived too early"
  | "missing"
  | "left out as reported"
  /** The source does not mean it for this target, and it stayed away. */
  | "excluded"
  | "leaked"
  | "not probed"
  | "skipped";

export interface Verdict {
  result: Result;
  /** False where the registry predicts something else. */
  expected: boolean;
  note?: string;
  /** The project's file that is the cause, if one is. */
  file?: string;
}

/** A difference between the source and the project's files, which keeps an item from a client or may do so. */
export interface FileFault {
  path: string;
  note: string;
  isCertain: boolean;
}

export interface Prediction {
  isMeant: boolean;
  gaps: readonly Gap[];
  fault?: FileFault;
}

/** The marked build keeps no model but that of the settings, so a foreign model is that row's whole loss. */
export function leavesOut({ code, feature }: Gap): boolean {
  return code === "AGF201" || /\.(?:reserved-name|foreign-model)$/.test(feature);
}

export function judge(seen: Sighting | Untried, { isMeant, gaps, fault }: Prediction): Verdict {
  const reported = (code: Gap["code"]): Gap | undefined => gaps.find((gap) => gap.code === code);
  const excused = (result: Result, gap: Gap | undefined, note?: string): Verdict => ({
    result,
    expected: gap !== undefined,
    note: gap ? `${gap.code}: ${gap.loss}` : note,
  });
  const leftOut = gaps.find(leavesOut);
  if (isMeant && fault && !leftOut)
    return { result: fault.isCertain ? "missing" : "not probed", expected: false, note: fault.note, file: fault.path };
  if ("untried" in seen) {
    if (!isMeant) return { result: "excluded", expected: true };
    return leftOut
      ? excused("left out as reported", leftOut)
      : { result: "not probed", expected: true, note: seen.untried };
  }
  const { copies, early, note } = seen;
  if (!isMeant) return copies === 0 ? { result: "excluded", expected: true } : excused("leaked", reported("AGF208"));
  if (copies === 0) {
    const loss = leftOut ?? gaps.find(({ code, feature }) => code === "AGF206" && /\.(?:file|name)$/.test(feature));
    // A doubt about one field, or about the tool's editor, does not excuse the loss of the whole item.
    const doubt = gaps.find(({ code, feature }) => code === "AGF203" && !feature.includes("."));
    return loss ? excused("left out as reported", loss) : excused("missing", doubt, note);
  }
  if (leftOut) return { result: "arrived", expected: false, note: `${leftOut.code} says that it is left out` };
  if (copies > 1) return excused("arrived twice", reported("AGF207"), copies > 2 ? `${copies} times` : note);
  const warned = gaps.find(({ feature }) => feature === "rule.early");
  return early ? excused("arrived too early", warned) : { result: "arrived", expected: true, note };
}
