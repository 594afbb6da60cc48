/** The one list of targets. After you change it, run `npx tsx scripts/index-targets.ts`. */

/** The order is that of outputs, reports and the support table. */
const IDS = [
  "claude",
  "codex",
  "cursor",
  "gemini",
  "copilot",
  "augment",
  "qoder",
  "opencode",
  "windsurf",
  "cline",
  "kilo",
  "trae",
  "antigravity",
  "kiro",
  "amp",
  "qwen",
  "zed",
  "junie",
  "agents-md",
] as const;

export type TargetId = (typeof IDS)[number];

export const TARGET_IDS: readonly string[] = IDS;

export const DEFAULT_TARGETS: readonly string[] = ["claude", "codex", "cursor", "gemini", "copilot"];

/** The ids that the source format documents and agf does not support. Naming one is a warning, not a typo. */
const SOURCE_FORMAT_IDS =
  "aider codebuddy continue crush ellipsis factory goose grok jules kimi openhands pi vibe warp";

export const KNOWN_IDS: ReadonlySet<string> = new Set([...TARGET_IDS, ...SOURCE_FORMAT_IDS.split(" ")]);
