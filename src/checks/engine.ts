/** Runs the rules, and decides what is reported: one finding for each fact, at the project's severities, in a fixed order. */
import { type Certainty, type Code, compareDiagnostics, type Diagnostic, type Severity } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { compareText, type TextFile } from "../syntax/text.ts";
import { entryOf } from "./catalog/index.ts";
import { withCheckedFixes } from "./fixes/safety.ts";
import { levelsOf } from "./levels.ts";
import { masked } from "./mask.ts";
import { ignoreTest } from "./open/project.ts";
import { withoutRepeats } from "./repeats.ts";
import type { FileRule, Finding, Problem } from "./rule.ts";
import { preambleOf } from "./rules/files/flaws.ts";
import { RULES } from "./rules/index.ts";
import { asFindings } from "./source-findings.ts";
import type { Project, Subject } from "./subject.ts";
import { type Suppression, suppressionFor, suppressionsOf, unusedSuppression } from "./suppress.ts";

export interface Selection {
  /** Adds the findings of LOW certainty. */
  pedantic?: boolean;
  /** Adds what each target emulates or nobody has verified, which is no fault of the source. */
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
  /** How many notes on targets only `verbose` shows. */
  hidden: number;
}

const CERTAINTIES: readonly Certainty[] = ["HIGH", "MEDIUM", "LOW"];

/** The home source serves every project, so no one project's files can say what its paths and names mean. */
const ON_PROJECT_FILES = /^AGF(?:004|113|309|310|311)$/;

/** A LOW rule runs in a stricter pass, or when the config gives it a severity. */
function runs(
  project: Project,
  { pedantic, only }: Selection,
  code: Code,
  certainty = entryOf(code).certainty,
): boolean {
  if (project.global && ON_PROJECT_FILES.test(code)) return false;
  const level = levelsOf(project).levels.get(code);
  return level !== "off" && (only?.(code) ?? true) && (certainty !== "LOW" || pedantic === true || level !== undefined);
}

function findingOf(code: Code, problem: Problem): Finding {
  const { severity, certainty, fix } = entryOf(code);
  const changes = problem.fix && (problem.fix.edits?.length || problem.fix.moveTo || problem.fix.dropBom);
  return {
    ...problem,
    code,
    severity: problem.severity ?? severity,
    certainty: problem.certainty ?? certainty,
    fix: changes ? { ...problem.fix, unsafe: problem.fix?.unsafe ?? fix !== "safe" } : undefined,
  };
}

/** A personal spec is merged into the shared one, and so need not be whole. */
const ON_ABSENCE = /^(?:LINT001|AGF(?:015|102|120|125|706|709))$/;

function isPacked({ draft }: Subject): boolean {
  return draft?.layer.startsWith("pack:") === true;
}

function appliesTo({ code }: FileRule, subject: Subject): boolean {
  const { draft, document } = subject;
  // A pack is someone else's to mend; only whether it can be trusted is this project's concern.
  if (isPacked(subject)) return code.startsWith("AGF5");
  const hasLostHeader =
    !draft && document.bodyStart === 0 && /^AGF(?:102|120|314)$/.test(code) && preambleOf(document.file);
  return !hasLostHeader && !(draft?.layer.endsWith("local") && ON_ABSENCE.test(code));
}

/** Placing a finding takes a search of its file, so a hostile file must not yield them without end. */
const MAX_PER_RULE = 200;

function* limited(code: Code, problems: Iterable<Problem>): Generator<Finding> {
  let count = 0;
  for (const problem of problems) {
    if (++count > MAX_PER_RULE) {
      const message = `${code} stopped here, after ${MAX_PER_RULE} findings in this file`;
      return yield findingOf("AGF006", { at: problem.at, message, help: "Mend those, and run it again." });
    }
    yield findingOf(code, problem);
  }
}

/** The findings of these files. One that has several roles is reported on once at each place. */
export function checkFiles(subjects: readonly Subject[], project: Project, selection: Selection): Finding[] {
  const rules = RULES.flatMap((rule) => (rule.on !== "project" && runs(project, selection, rule.code) ? rule : []));
  const [findings, seen]: [Finding[], Map<string, Subject>] = [[], new Map()];
  const rulesOf = new Map(
    unique(subjects.map(({ kind }) => kind)).map((kind) => [
      kind,
      rules.filter(({ on }) => on === "all" || on.includes(kind)),
    ]),
  );
  for (const subject of subjects) {
    for (const rule of rulesOf.get(subject.kind) ?? []) {
      if (!appliesTo(rule, subject)) continue;
      for (const finding of limited(rule.code, rule.check(subject, project))) {
        const key = `${finding.code} ${subject.path} ${finding.at.start}`;
        if ((seen.get(key) ?? subject) !== subject) continue;
        seen.set(key, subject);
        findings.push(isPacked(subject) ? { ...finding, fix: undefined } : finding);
      }
    }
  }
  return findings;
}

/** With `about`, the findings in other files than these may be left out. */
export function checkAcrossFiles(project: Project, selection: Selection, about?: readonly Subject[]): Finding[] {
  return RULES.flatMap((rule) =>
    rule.on === "project" && runs(project, selection, rule.code) && (about?.some(rule.mayReport) ?? true)
      ? Array.from(rule.check(project), (problem) => findingOf(rule.code, problem))
      : [],
  );
}

/** `diagnostics` are those of the loader, the emitters and the parsers; `found` are the rules' findings. */
export function settle(
  project: Project,
  diagnostics: readonly Diagnostic[],
  found: readonly Finding[],
  selection: Selection,
): Report {
  const { levels, mistakes } = levelsOf(project);
  const isIgnored = ignoreTest(project);
  const reports = (path: string): boolean => !isIgnored(path) && (selection.reports?.(path) ?? true);
  const given = asFindings([...diagnostics, ...mistakes], project).map((each) => ({
    ...each,
    ...findingOf(each.code, each),
  }));
  const all = withoutRepeats(
    [...given, ...found].filter(
      ({ code, certainty, at }) => reports(at.file.path) && runs(project, selection, code, certainty),
    ),
  );
  const used = new Set<string>();
  const keyOf = ({ at }: Suppression): string => `${at.file.path} ${at.start}`;
  const kept = all.filter((finding) => {
    const comment = suppressionFor(finding);
    return !comment || !used.add(keyOf(comment));
  });
  const files = new Set(project.subjects.flatMap(({ document, path }) => (reports(path) ? document.file : [])));
  const ran = (code: Code): boolean => runs(project, selection, code) && !ON_REQUEST.test(code);
  function* unusedIn(file: TextFile): Generator<Problem> {
    for (const comment of suppressionsOf(file)) {
      const problem = used.has(keyOf(comment)) ? undefined : unusedSuppression(comment, ran);
      if (problem) yield problem;
    }
  }
  const unused = (ran("AGF005") ? [...files] : []).flatMap((file) => [...limited("AGF005", unusedIn(file))]);
  const isHidden = ({ code, gap, severity }: Finding): boolean =>
    !selection.verbose && gap !== undefined && /^AGF20[23]$/.test(code) && severity !== "error" && !levels.has(code);
  const findings = withCheckedFixes(project, [...kept.filter((finding) => !isHidden(finding)), ...unused])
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

/** The checks of `doctor` and `audit`. */
const ON_REQUEST = /^AGF(?:02[0-3]|303|32\d|805)$/;

export function checkProject(project: Project, diagnostics: readonly Diagnostic[], selection: Selection): Report {
  const found = checkFiles(project.subjects, project, selection);
  return settle(project, diagnostics, [...found, ...checkAcrossFiles(project, selection)], selection);
}
