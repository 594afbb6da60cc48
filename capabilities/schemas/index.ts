import { lookUp } from "../../src/syntax/data.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { kiro } from "./kiro.ts";
import type { FileSchema, SchemaKind, ToolSchema, ValueType } from "./types.ts";
import { mapping, text, words } from "./values.ts";

const SCHEMAS: Record<string, ToolSchema> = { claude, codex, cursor, gemini, copilot, kiro };

export { DIALECT_TARGET as COMMON_DIALECT } from "../dialect.ts"; // moved

const note: ValueType = { ...text, tolerated: true };

/** The Agent Skills specification, https://agentskills.io/specification */
export const AGENT_SKILLS = {
  keys: words("name description license compatibility metadata allowed-tools"),
  name: /^[a-z0-9]+(?:-[a-z0-9]+)*$/,
  limits: { name: 64, description: 1024, compatibility: 500, lines: 500, tokens: 5000 },
  schema: { values: { description: text, license: note, compatibility: note, metadata: mapping } } satisfies FileSchema,
};

/** Folders that hold another generator's source, so that the tools' files are its outputs. */
export const OTHER_SOURCES = [".rulesync", ".ruler", ".agentsmesh"];

export function toolSchema(id: string): ToolSchema {
  return lookUp(SCHEMAS, id) ?? { files: {} };
}

/** `place` is the file or folder that makes it a file of this kind. */
export function fileSchema(id: string, kind: SchemaKind, place = ""): FileSchema {
  const files = toolSchema(id).files as Record<string, FileSchema>;
  return lookUp(files, place) ?? lookUp(files, kind) ?? {};
}
