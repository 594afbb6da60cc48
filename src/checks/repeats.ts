import type { Code } from "../ir/diagnostic.ts";
import { positionAt } from "../syntax/text.ts";
import type { Finding } from "./rule.ts";

/** One fact, one finding: each code gives way to these, on the same line or anywhere in the file. */
const ON_LINE: Partial<Record<Code, Code[]>> = {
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
const IN_FILE: Partial<Record<Code, Code[]>> = {
  AGF015: ["LINT001"],
  AGF102: ["LINT001"],
  AGF120: ["LINT001"],
  AGF125: ["LINT001"],
  AGF201: ["LINT004"],
  AGF302: ["AGF207"],
  AGF314: ["AGF034", "AGF015"],
};

export function withoutRepeats(findings: Finding[]): Finding[] {
  const line = ({ at }: Finding): string => `${at.file.path}:${positionAt(at.file, at.start).line}`;
  const present = new Set(
    findings.flatMap((each) => [`${each.code} ${line(each)}`, `${each.code} ${each.at.file.path}`]),
  );
  const distinct = new Map(
    findings.map((each) => [`${each.code} ${each.at.file.path} ${each.at.start} ${each.message}`, each]),
  );
  // The compiler's warning of a credential (AGF504) gives way to what the rules say of it.
  const isFromRule = ({ code, severity }: Finding): boolean =>
    code === "AGF509" || (code === "AGF504" && severity === "error");
  const secrets = new Set(findings.filter(isFromRule).map(line));
  const isSecretAgain = (each: Finding): boolean =>
    each.code === "AGF504" && each.severity !== "error" && secrets.has(line(each));
  return [...distinct.values()].filter(
    (each) =>
      !isSecretAgain(each) &&
      !ON_LINE[each.code]?.some((code) => present.has(`${code} ${line(each)}`)) &&
      !IN_FILE[each.code]?.some((code) => present.has(`${code} ${each.at.file.path}`)),
  );
}
