/** For `agf gaps`: every gap of a project, as features by tools. */
import { TARGET_IDS } from "../../capabilities/ids.ts";
import type { Build } from "../driver/mode.ts";
import { isAccepted, isRestriction, lossInWords, severityOf } from "../emit/gaps.ts";
import type { Gap } from "../ir/output.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";

/** What one tool lacks of one feature. The keys are those of `gaps --json`. */
export interface GapCell {
  target: string;
  /** The most serious of its gaps. */
  level: "left-out" | "partly" | "unverified";
  /** How many specs it concerns. */
  count: number;
  /** Whether the config accepts or silences all of it. */
  accepted: boolean;
  /** Whether the tool lets an agent do what the source forbids. */
  restriction: boolean;
  losses: { code: string; message: string; help?: string }[];
  specs: string[];
}

export interface GapRow {
  feature: string;
  tools: GapCell[];
}

function cellOf(gaps: Gap[], target: string, { source: { config } }: Build): GapCell {
  const codes = new Set(gaps.map(({ code }) => code));
  const losses = [...groupBy(gaps, ({ loss }) => loss).values()].flatMap((same) => same.slice(0, 1));
  return {
    target,
    level: codes.has("AGF201") ? "left-out" : codes.size === 1 && codes.has("AGF203") ? "unverified" : "partly",
    count: unique(gaps.map(({ item }) => item.path + item.name)).length,
    accepted: gaps.every((gap) => isAccepted(gap, config) || !severityOf(gap, config)),
    restriction: gaps.some(isRestriction),
    losses: losses.map((gap) => ({ code: gap.code, message: lossInWords(gap), help: gap.help || undefined })),
    specs: unique(gaps.map(({ item }) => item.path)),
  };
}

/** Whether the team has still to decide on it. */
export function isOpen({ accepted, level }: GapCell): boolean {
  return !accepted && level !== "unverified";
}

export function isOpenRestriction(cell: GapCell): boolean {
  return cell.restriction && !cell.accepted;
}

/** Restrictions that do not hold come first. */
export function gapRows(build: Build, targets: readonly string[]): GapRow[] {
  const gaps = build.gaps.filter(({ target }) => targets.includes(target));
  const rows = [...groupBy(gaps, ({ feature }) => feature)].map(([feature, own]): GapRow => {
    const byTarget = groupBy(own, ({ target }) => target);
    const tools = TARGET_IDS.flatMap((id) => (byTarget.has(id) ? cellOf(byTarget.get(id) ?? [], id, build) : []));
    return { feature, tools };
  });
  const rankOf = ({ tools }: GapRow): number => (tools.some(isOpenRestriction) ? 0 : tools.some(isOpen) ? 1 : 2);
  return rows.sort((a, b) => rankOf(a) - rankOf(b) || compareText(a.feature, b.feature));
}
