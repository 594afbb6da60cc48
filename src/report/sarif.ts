/** SARIF 2.1.0, for code-scanning services. */
import { version } from "../../package.json";
import { entryOf } from "../checks/catalog.ts";
import type { Finding } from "../checks/rule.ts";
import { unique } from "../syntax/data.ts";
import { positionAt, type Span } from "../syntax/text.ts";
import { pathsInCheckout } from "./checkout.ts";
import { evidenceOf } from "./findings.ts";

const LEVELS = { error: "error", warning: "warning", info: "note" } as const;

function regionOf({ file, start, end }: Span): object {
  const [from, to] = [positionAt(file, start), positionAt(file, Math.max(start, end))];
  return { startLine: from.line, startColumn: from.column, endLine: to.line, endColumn: to.column };
}

/** Square brackets make a link in a SARIF message. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, "\\$&") };
}

export function sarifOf(findings: readonly Finding[], root: string): object {
  const inCheckout = pathsInCheckout(root);
  const artifactOf = ({ file }: Span) => ({
    uri: inCheckout(file.path).split("/").map(encodeURIComponent).join("/") || ".",
    uriBaseId: "%SRCROOT%",
  });
  const locationOf = (at: Span) => ({ physicalLocation: { artifactLocation: artifactOf(at), region: regionOf(at) } });
  const codes = unique(findings.map(({ code }) => code)).sort();
  const rules = codes.map(entryOf).map(({ code, name, meaning, remedy, severity, certainty, family }) => ({
    id: code,
    name,
    shortDescription: { text: name.replaceAll("-", " ") },
    fullDescription: { text: meaning },
    help: { text: remedy },
    defaultConfiguration: { level: LEVELS[severity] },
    properties: { precision: certainty.toLowerCase(), tags: [family] },
  }));
  const results = findings.map((finding) => {
    const { code, severity, message, help, at, related = [], certainty, fix } = finding;
    const replacements = fix?.edits?.map((edit) => ({
      deletedRegion: regionOf(edit.at),
      insertedContent: { text: edit.text },
    }));
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: LEVELS[severity],
      message: messageOf(`${message}. ${help}`),
      locations: [locationOf(at)],
      relatedLocations: related.map((other, id) => ({ id, ...locationOf(other.at), message: messageOf(other.note) })),
      fixes:
        replacements && !fix?.moveTo
          ? [{ description: messageOf(help), artifactChanges: [{ artifactLocation: artifactOf(at), replacements }] }]
          : undefined,
      properties: { certainty, evidence: evidenceOf(finding) },
    };
  });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "agf", version, rules } }, columnKind: "utf16CodeUnits", results }],
  };
}
