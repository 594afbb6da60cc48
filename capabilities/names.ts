/** The names for which a tool drops a skill, a subagent or an MCP server. A command that is written as a skill counts as one. */
import { HEARSAY, MEASURED } from "./claims.ts";
import type { Evidence } from "./types.ts";

export type NamedKind = "skill" | "agent" | "mcp";

export interface NameRule {
  /** What a name must match, and the same in words, to follow "unless its name". */
  form?: { pattern: RegExp; words: string };
  /** The names that the tool keeps for itself. */
  reserved?: string[];
  /** Set where that holds in any letter case. */
  ignoresCase?: true;
  evidence: Evidence;
}

const NOT_HIDDEN = { pattern: /^[^.]/, words: "starts with something other than `.`" };

/** A limit on a skill name's length alone is a cap, and characters that agf replaces belong to the tool's layout. */
export const NAME_RULES: Record<string, Partial<Record<NamedKind, NameRule>>> = {
  claude: {
    skill: { reserved: ["synced"], ignoresCase: true, evidence: MEASURED.claude },
    agent: { form: { pattern: /^[^-]/, words: "starts with something other than `-`" }, evidence: MEASURED.claude },
    mcp: { reserved: ["workspace", "claude-in-chrome", "computer-use", "ide"], evidence: MEASURED.claude },
  },
  codex: { skill: { form: NOT_HIDDEN, evidence: MEASURED.codex } },
  gemini: {
    skill: { form: NOT_HIDDEN, evidence: MEASURED.gemini },
    agent: {
      form: { pattern: /^[^_]/, words: "starts with something other than `_`" },
      reserved: ["codebase_investigator", "cli_help", "generalist"],
      evidence: MEASURED.gemini,
    },
  },
  copilot: {
    skill: {
      form: {
        pattern: /^[a-z\d][\w. -]*$/i,
        words: "starts with an ASCII letter or digit, and has only those, spaces, `.`, `_` and `-`",
      },
      evidence: MEASURED.copilot,
    },
    agent: { form: NOT_HIDDEN, reserved: ["general-purpose"], evidence: MEASURED.copilot },
  },
  qwen: {
    skill: {
      form: { pattern: /^[\p{L}\p{N}_:.-]+$/u, words: "has only letters, digits, `.`, `_` and `-`" },
      evidence: MEASURED.qwen,
    },
    agent: {
      form: {
        pattern: /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,48}[\p{L}\p{N}]$/u,
        words: "has 2 to 50 letters and digits, with `_` and `-` only between them",
      },
      reserved: ["self", "system", "user", "model", "tool", "config", "default", "main"],
      ignoresCase: true,
      evidence: MEASURED.qwen,
    },
  },
  trae: { agent: { form: { pattern: /^.{1,50}$/, words: "has at most 50 characters" }, evidence: HEARSAY } },
  junie: { agent: { form: { pattern: /^[a-z]/, words: "starts with a letter" }, evidence: HEARSAY } },
  zed: {
    skill: {
      form: {
        pattern: /^[a-z\d]+(?:-[a-z\d]+)*$/,
        words: "has only lower-case letters and digits, joined by single hyphens",
      },
      evidence: HEARSAY,
    },
  },
};
