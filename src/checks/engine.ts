/** Runs the rules, and then decides which findings are reported, with which severity and in which order. */

import {
  type Certainty,
  type Code,
  compareDiagnostics,
  type Diagnostic,
  error,
  type Severity,
} from "../ir/diagnostic.ts";
import { PACKS_FOLDER } from "../ir/kinds.ts";
import { lockFinder } from "../read/managed.ts";
import { lookUp, unique } from "../syntax/data.ts";
import { lintIgnoreMatcher } from "../syntax/globs.ts";
import { compareText, positionAt, type TextFile, wholeFile } from "../syntax/text.ts";
import { suggestion } from "../syntax/words.ts";
import { CATALOG, entryOf, explainCode } from "./catalog.ts";
import { withCheckedFixes } from "./fixes/safety.ts";
import { masked } from "./mask.ts";
import { type CheckedFile, memoize, type Project } from "./project.ts";
import { isInPlace } from "./queries/places.ts";
import type { FileRule, Finding, Problem } from "./rule.ts";
import { preambleOf } from "./rules/compatibility.ts";
import { RULES } from "./rules/index.ts";
import { asFindings } from "./source-findings.ts";
import { type Suppression, suppressionFor, suppressionsOf, unusedSuppression } from "./suppress.ts";

type Level = Severity | "off";
const LEVEL_BY_WORD: Record<string, Level> = {
  error: "error",
  warning: "warning",
  warn: "warning",
  info: "info",
  off: "off",
  false: "off",
};

const levelsOf = memoize(({ config, source }: Project) => {
  const [levels, configErrors]: [Map<Code, Level>, Diagnostic[]] = [new Map(), []];
  for (const [word, value] of Object.entries(config.lint?.rules ?? {})) {
    const [entry, level] = [explainCode(word), lookUp(LEVEL_BY_WORD, value.toLowerCase())];
    const at = source?.configOrigin.locate(["lint", "rules", word], entry ? "value" : "key") ?? wholeFile("");
    const help = suggestion(
      word,
      CATALOG.flatMap(({ code, name }) => [code, name]),
      "docs/rules.md lists the codes and names.",
    );
    if (entry && level) levels.set(entry.code, level);
    else if (entry)
      configErrors.push(
        error("AGF001", at, `\`${value}\` is not a severity`, "Write `error`, `warning`, `info` or `off`."),
      );
    else configErrors.push(error("AGF001", at, `there is no rule \`${word}\``, help));
  }
  return { levels, configErrors };
});

/**
 * A problem is reported once. Each code is dropped if one of its listed codes is on the same line, or in the
 * same file.
 */
const REPLACED_ON_LINE: Partial<Record<Code, Code[]>> = {
  AGF001: ["AGF101", "AGF122", "AGF703", "AGF705", "AGF902"],
  AGF007: ["LINT007", "AGF106", "AGF033", "AGF034", "AGF702", "AGF803"],
  AGF033: ["AGF003"],
  AGF102: ["LINT007"],
  AGF110: ["LINT036"],
  AGF123: ["LINT012"],
  AGF202: ["AGF106", "LINT007", "AGF019"],
  AGF206: ["LINT012"],
  AGF306: ["AGF014"],
  LINT007: ["AGF033", "AGF034", "AGF803"],
};
const REPLACED_IN_FILE: Partial<Record<Code, Code[]>> = {
  AGF015: ["LINT001"],
  AGF102: ["LINT001"],
  AGF120: ["LINT001"],
  AGF125: ["LINT001"],
  AGF201: ["LINT004"],
  AGF302: ["AGF207"],
  AGF314: ["AGF034", "AGF015"],
};

function withoutDuplicates(findings: Finding[]): Finding[] {
  const line = ({ at }: Finding): string => `${at.file.path}:${positionAt(at.file, at.start).line}`;
  const placesOf = (some: Finding[]): Set<string> =>
    new Set(some.flatMap((each) => [`${each.code} ${line(each)}`, `${each.code} ${each.at.file.path}`]));
  const [all, defects] = [placesOf(findings), placesOf(findings.filter(({ certainty }) => certainty !== "LOW"))];
  // Advice that only `--pedantic` shows may hide other advice, but not a defect.
  const rivalsOf = ({ certainty }: Finding): Set<string> => (certainty === "LOW" ? all : defects);
  const distinct = new Map(
    findings.map((each) => [`${each.code} ${each.at.file.path} ${each.at.start} ${each.message}`, each]),
  );
  // The compiler's warning of a credential (AGF504) is dropped if a rule reports the same line.
  const isFromRule = ({ code, severity }: Finding): boolean =>
    code === "AGF509" || (code === "AGF504" && severity === "error");
  const secrets = new Set(findings.filter(isFromRule).map(line));
  const isSecretAgain = (each: Finding): boolean =>
    each.code === "AGF504" && each.severity !== "error" && secrets.has(line(each));
  return [...distinct.values()].filter(
    (each) =>
      !isSecretAgain(each) &&
      !REPLACED_ON_LINE[each.code]?.some((code) => rivalsOf(each).has(`${code} ${line(each)}`)) &&
      !REPLACED_IN_FILE[each.code]?.some((code) => rivalsOf(each).has(`${code} ${each.at.file.path}`)),
  );
}

export interface Selection {
  /** Adds the findings of LOW certainty. The default is `lint.pedantic` of the config. */
  pedantic?: boolean;
  /** Adds the gaps that are not mistakes in the source. */
  verbose?: boolean;
  /** The only rules to run. */
  only?: (code: Code) => boolean;
  /** The only files to report on. */
  reports?: (path: string) => boolean;
}

export interface Report {
  findings: Finding[];
  /** How many findings comments have silenced. */
  suppressed: number;
  /** How many gaps are shown only with `verbose`. */
  hidden: number;
}

const CERTAINTIES: readonly Certainty[] = ["HIGH", "MEDIUM", "LOW"];

/** These rules look at a project's files, so they do not run on the home source, which is for all projects. */
const NEEDS_PROJECT_FILES = /^AGF(?:004|113|309|310|311)$/;

function isPedantic({ config }: Project, { pedantic }: Selection): boolean {
  return pedantic ?? config.lint?.pedantic ?? false;
}

/** A rule or a finding of LOW certainty needs `pedantic`, or a severity in the config. */
function runs(project: Project, selection: Selection, code: Code, certainty = entryOf(code).certainty): boolean {
  if (project.global && NEEDS_PROJECT_FILES.test(code)) return false;
  const level = levelsOf(project).levels.get(code);
  if (level === "off" || selection.only?.(code) === false) return false;
  return certainty !== "LOW" || level !== undefined || isPedantic(project, selection);
}

function findingOf(code: Code, problem: Problem): Finding {
  const { severity, certainty, fix } = entryOf(code);
  const changes =
    problem.fix && (problem.fix.edits?.length || problem.fix.moveTo || problem.fix.create || problem.fix.dropBom);
  return {
    ...problem,
    code,
    severity: problem.severity ?? severity,
    certainty: problem.certainty ?? certainty,
    fix: changes ? { ...problem.fix, unsafe: problem.fix?.unsafe ?? fix !== "safe" } : undefined,
  };
}

/** A spec of the local layer is merged into the project's spec, so these rules on missing content skip it. */
const REPORTS_MISSING_CONTENT = /^(?:LINT001|AGF(?:015|102|120|125|706|709))$/;

function isFromPack({ draft }: CheckedFile): boolean {
  return draft?.layer.startsWith("pack:") === true;
}

function appliesTo({ code }: FileRule, checked: CheckedFile): boolean {
  const { draft, document } = checked;
  // The user cannot fix a pack, so only the security rules check it.
  if (isFromPack(checked)) return code.startsWith("AGF5");
  const hasLostHeader =
    !draft && document.bodyStart === 0 && /^AGF(?:102|120|314)$/.test(code) && preambleOf(document.file);
  return !hasLostHeader && !(draft?.layer.endsWith("local") && REPORTS_MISSING_CONTENT.test(code));
}

/** Locating a finding searches its file, so the number of findings in a file must be limited. */
const MAX_PER_RULE = 200;

/** A finding that will not be shown does not count, so that it cannot push out one that will. */
function* withLimit(code: Code, problems: Iterable<Problem>, showsLow = true): Generator<Finding> {
  let count = 0;
  for (const problem of problems) {
    if ((showsLow || problem.certainty !== "LOW") && ++count > MAX_PER_RULE) {
      const message = `${code} stopped here, after ${MAX_PER_RULE} findings in this file`;
      return yield findingOf("AGF006", { at: problem.at, message, help: "Fix those, and run it again." });
    }
    yield findingOf(code, problem);
  }
}

/** Runs the file rules. A file that is checked as several kinds gets each finding only once. */
export function checkFiles(subjects: readonly CheckedFile[], project: Project, selection: Selection): Finding[] {
  const rules = RULES.flatMap((rule) => (rule.on !== "project" && runs(project, selection, rule.code) ? rule : []));
  const [findings, seen]: [Finding[], Map<string, CheckedFile>] = [[], new Map()];
  const rulesOf = new Map(
    unique(subjects.map(({ kind }) => kind)).map((kind) => [
      kind,
      rules.filter(({ on }) => on === "all" || on.includes(kind)),
    ]),
  );
  for (const checked of subjects) {
    for (const rule of rulesOf.get(checked.kind) ?? []) {
      if (!appliesTo(rule, checked)) continue;
      for (const finding of withLimit(
        rule.code,
        rule.check(checked, project),
        runs(project, selection, rule.code, "LOW"),
      )) {
        const key = `${finding.code} ${checked.path} ${finding.at.start}`;
        if ((seen.get(key) ?? checked) !== checked) continue;
        seen.set(key, checked);
        findings.push(isFromPack(checked) ? { ...finding, fix: undefined } : finding);
      }
    }
  }
  return findings;
}

/** Runs the project rules. With `about`, it skips the rules that cannot report on one of those files. */
export function checkAcrossFiles(project: Project, selection: Selection, about?: readonly CheckedFile[]): Finding[] {
  return RULES.flatMap((rule) =>
    rule.on === "project" && runs(project, selection, rule.code) && (about?.some(rule.mayReport) ?? true)
      ? Array.from(rule.check(project), (problem) => findingOf(rule.code, problem))
      : [],
  );
}

/**
 * Whether a diagnostic is about what a target or agf's layout does with a correct source. The one gap that counts as a
 * mistake is a spec that was written for a target which cannot take it.
 */
function isNoMistake(project: Project, { code, gap, at }: Finding): boolean {
  if (!gap) return code === "AGF202";
  if (code === "AGF201")
    return (
      gap.feature.endsWith(".unmanaged") ||
      at.file.path.startsWith(`${PACKS_FOLDER}/`) ||
      isInPlace(project, at.file.path)
    );
  return /^AGF20[2378]$/.test(code);
}

/**
 * Merges, filters and sorts. `diagnostics` come from the loader, the emitters and the parsers, and `found` from
 * the rules.
 */
export function buildReport(
  project: Project,
  diagnostics: readonly Diagnostic[],
  found: readonly Finding[],
  selection: Selection,
): Report {
  const { levels, configErrors } = levelsOf(project);
  const isIgnored = lintIgnoreMatcher(project.config.lint?.ignore);
  const reports = (path: string): boolean => !isIgnored(path) && (selection.reports?.(path) ?? true);
  const given = asFindings([...diagnostics, ...configErrors], project).map((each) => ({
    ...each,
    ...findingOf(each.code, each),
  }));
  const reported = [...given, ...found].filter(({ at }) => reports(at.file.path));
  const all = withoutDuplicates(reported.filter(({ code, certainty }) => runs(project, selection, code, certainty)));
  const kept = all.filter((finding) => !suppressionFor(finding));
  const keyOf = ({ at }: Suppression): string => `${at.file.path} ${at.start}`;
  // A comment is also in use if its finding is shown only with `pedantic`.
  const used = new Set(reported.flatMap((finding) => suppressionFor(finding) ?? []).map(keyOf));
  const files = new Set(project.subjects.flatMap(({ document, path }) => (reports(path) ? document.file : [])));
  const ran = (code: Code): boolean => runs(project, selection, code) && !NOT_RUN_BY_LINT.test(code);
  function* unusedIn(file: TextFile): Generator<Problem> {
    for (const comment of suppressionsOf(file)) {
      // A comment that names no rule may be there for one that did not run.
      if (comment.words.length === 0 && !isPedantic(project, selection)) continue;
      const problem = used.has(keyOf(comment)) ? undefined : unusedSuppression(comment, ran);
      if (problem) yield problem;
    }
  }
  const unused = (ran("AGF005") ? [...files] : []).flatMap((file) => [...withLimit("AGF005", unusedIn(file))]);
  const isHidden = (finding: Finding): boolean =>
    !selection.verbose && finding.severity !== "error" && !levels.has(finding.code) && isNoMistake(project, finding);
  // Another manager checks its files against a hash, so no fix may change them.
  const lockOf = lockFinder(project.tree);
  const shown = [...kept.filter((finding) => !isHidden(finding)), ...unused].map((finding) =>
    finding.fix && lockOf(finding.at.file.path) ? { ...finding, fix: undefined } : finding,
  );
  const findings = withCheckedFixes(project, shown)
    .map((finding) =>
      masked({ ...finding, severity: (levels.get(finding.code) as Severity | undefined) ?? finding.severity }),
    )
    .sort(
      (a, b) =>
        CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty) ||
        compareDiagnostics(a, b) ||
        compareText(a.message, b.message),
    );
  return { findings, suppressed: all.length - kept.length, hidden: kept.filter(isHidden).length };
}

/** The codes that only `doctor` and `audit` report. */
const NOT_RUN_BY_LINT = /^AGF(?:02[0-3]|303|32\d|805)$/;

export function checkProject(project: Project, diagnostics: readonly Diagnostic[], selection: Selection): Report {
  const found = checkFiles(project.subjects, project, selection);
  return buildReport(project, diagnostics, [...found, ...checkAcrossFiles(project, selection)], selection);
}
