/** The support table, for the terminal and for docs/support.md. */
import { claimsOf, featuresOf, KINDS, statedTraits } from "../../capabilities/features.ts";
import { supportOf } from "../../capabilities/support.ts";
import type { Capabilities, Evidence, Support, Surface } from "../../capabilities/types.ts";
import { lossInWords } from "../emit/gaps.ts";
import { compareText } from "../syntax/text.ts";
import { table } from "./terminal.ts";

const WORDS: Record<Support["level"], string> = {
  native: "yes",
  degraded: "partly",
  unsupported: "no",
  unverified: "unverified",
};

const LEGEND =
  "yes: native. partly: emulated, or without the field (AGF202). no: left out (AGF201). unverified: written, but not confirmed (AGF203).";

/** The rows that tell tools apart at a glance. */
const HEADLINES: [title: string, feature: string][] = [
  ["instructions", "instructions"],
  ["glob rules", "rule.globs"],
  ["skills", "skill"],
  ["subagents", "agent"],
  ["commands", "command"],
  ["hooks", "hook"],
  ["MCP", "mcp"],
  ["settings", "settings"],
  ["ignore", "ignore"],
];

function cell(tool: Capabilities, feature: string): string {
  return WORDS[supportOf(tool, feature).level];
}

function overviewRows(tools: readonly Capabilities[]): string[][] {
  return [
    ["target", ...HEADLINES.map(([title]) => title)],
    ...tools.map((tool) => [tool.id, ...HEADLINES.map(([, feature]) => cell(tool, feature))]),
  ];
}

function evidenceInWords(evidence: Evidence): string {
  return "measured" in evidence ? `measured on ${evidence.measured}` : evidence.docs;
}

export function overviewText(tools: readonly Capabilities[]): string {
  return `${table(overviewRows(tools))}\n${LEGEND.replaceAll(". ", ".\n")}\n`;
}

export function toolText(tool: Capabilities, all: readonly Capabilities[]): string {
  const rows = Object.entries(claimsOf(tool, all)).map(([feature, support]) => [
    feature.includes(".") ? `  ${feature.slice(feature.indexOf(".") + 1)}` : feature,
    WORDS[support.level],
    support.level === "native" ? "" : support.loss,
  ]);
  const own = `${tool.name} (${evidenceInWords(tool.evidence)})\n\n${table(rows)}`;
  return [own, ...(tool.surfaces ?? []).map((surface) => surfaceText(tool, surface))].join("\n");
}

function surfaceRows({ claims }: Surface): [feature: string, level: string, loss: string][] {
  return Object.entries(claims)
    .sort(([a], [b]) => compareText(a, b))
    .map(([feature, claim]) => [feature, WORDS[claim.level], claim.level === "native" ? "" : claim.loss]);
}

function surfaceText(tool: Capabilities, surface: Surface): string {
  const title = `${tool.name} in ${surface.name} (${evidenceInWords(surface.evidence)})`;
  return `${title}\n${surface.caveat}\n\n${table(surfaceRows(surface))}`;
}

function surfaceSection(tool: Capabilities, surface: Surface): string {
  const rows = surfaceRows(surface).map(([feature, ...rest]) => [`\`${feature}\``, ...rest]);
  const intro = `Surface \`${surface.id}\` of \`${tool.id}\`. Evidence: ${evidenceInWords(surface.evidence)}.`;
  return `### ${tool.name} in ${surface.name}\n\n${intro}\n${surface.caveat}\n\n${markdownTable([["feature", "support", "loss"], ...rows])}`;
}

export function markdownTable([head = [], ...rows]: string[][]): string {
  return [head, head.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((text) => text.replaceAll("|", "\\|")).join(" | ")} |\n`)
    .join("");
}

/** The gaps that a tool's registry entry describes. A field that the tool simply lacks is not listed. */
function lossesOf(tool: Capabilities): string {
  const stated = KINDS.flatMap((kind) =>
    tool.kinds[kind] ? [kind, ...statedTraits(tool, kind).map((trait) => `${kind}.${trait}`)] : [],
  );
  const byLoss = new Map<string, string[]>();
  for (const feature of stated) {
    const support = supportOf(tool, feature);
    const words = support.level !== "native" && lossInWords({ target: tool.id, loss: support.loss });
    if (words) byLoss.set(words, [...(byLoss.get(words) ?? []), `\`${feature}\``]);
  }
  const lines = [...byLoss].map(([words, features]) => `- ${features.join(", ")}: ${words}.\n`);
  return `### ${tool.name}\n\nTarget \`${tool.id}\`. Evidence: ${evidenceInWords(tool.evidence)}.\n${lines.length > 0 ? "\n" : ""}${lines.join("")}`;
}

export function supportPage(all: readonly Capabilities[], main: readonly Capabilities[]): string {
  const detail = KINDS.flatMap((kind) => [kind, ...featuresOf(kind, main)]).map((feature) => [
    `\`${feature}\``,
    ...main.map((tool) => cell(tool, feature)),
  ]);
  return [
    "# What each tool gets\n",
    "This page is generated from the registry in `capabilities/`. `agf targets <id>` prints every entry of one tool, and\n`--json` adds the evidence for each.\n",
    `${LEGEND.replaceAll(". ", ".\n")}\n`,
    markdownTable(overviewRows(all)),
    "## The five main tools, field by field\n",
    markdownTable([["feature", ...main.map(({ id }) => id)], ...detail]),
    "## What is lost, by tool\n",
    ...all.flatMap((tool) => [lossesOf(tool), ...(tool.surfaces ?? []).map((one) => surfaceSection(tool, one))]),
  ].join("\n");
}
