/** Finds the schema that lint checks a native file with. */
import { lookUp } from "../src/syntax/data.ts";
import {
  type FileSchema,
  mapping,
  type SchemaKind,
  type ToolSchema,
  text,
  type ValueType,
  words,
} from "./schema-types.ts";
import { SCHEMAS } from "./tools.generated.ts";

const note: ValueType = { ...text, tolerated: true };

/** The Agent Skills specification, https://agentskills.io/specification */
export const AGENT_SKILLS = {
  keys: words("name description license compatibility metadata allowed-tools"),
  name: /^[a-z0-9]+(?:-[a-z0-9]+)*$/,
  limits: { name: 64, description: 1024, compatibility: 500, lines: 500, tokens: 5000 },
  schema: { values: { description: text, license: note, compatibility: note, metadata: mapping } } satisfies FileSchema,
};

const built = new Map<string, ToolSchema>();

export function toolSchema(id: string): ToolSchema {
  const schema = built.get(id) ?? lookUp(SCHEMAS, id)?.() ?? { files: {} };
  built.set(id, schema);
  return schema;
}

/** `place` is the file or folder that makes it a file of this kind. */
export function fileSchema(id: string, kind: SchemaKind, place = ""): FileSchema {
  const files = toolSchema(id).files as Record<string, FileSchema>;
  return lookUp(files, place) ?? lookUp(files, kind) ?? {};
}
