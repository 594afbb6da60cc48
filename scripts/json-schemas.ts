/** JSON Schemas for editors, made from the tables that the loader checks against. `npm run schemas` writes them. */
import * as z from "zod/mini";
import { KNOWN_IDS } from "../capabilities/ids.ts";
import { CONFIG_FIELDS, notImplemented } from "../src/ir/config.ts";
import { DESCRIPTIONS } from "../src/ir/descriptions.ts";
import { anything, type Collection, type FieldTable, type FieldType, type Section } from "../src/ir/field-types.ts";
import { IDENTITY_FIELDS, SPEC_FIELDS } from "../src/ir/fields.ts";
import { CONFIG_FILE, SPEC_KINDS, specKinds } from "../src/ir/kinds.ts";

type Schema = z.core.JSONSchema.BaseSchema;

const targetId: Schema = { enum: [...KNOWN_IDS].sort() };
const TARGET_LISTS = /^(?:targets?(?:-exclude)?|places\.\*\.targets|coverage\.accept\.\*\.target)$/;

/** What the loader takes. Where it also takes a loose spelling (`"yes"`, `Warn`), an editor offers the plain one. */
function leaf(type: FieldType): Schema {
  const convert = (io: "input" | "output"): Schema => {
    const { $schema, definitions, ...schema } = z.toJSONSchema(type.schema, {
      io,
      target: "draft-7",
      unrepresentable: "any",
      override({ zodSchema, jsonSchema }) {
        if (Object.is(zodSchema, anything.schema)) for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      },
    });
    return JSON.parse(JSON.stringify(schema), (_, value) => (value?.$ref ? {} : value));
  };
  const output = convert("output");
  const forms = (output.anyOf ?? [output]).map((form) => form.type);
  if (forms.every((form) => form === "boolean")) return { type: "boolean" };
  if (forms.includes("number")) return { type: "number", minimum: 0 };
  if (output.type === "integer") return { type: "integer", minimum: 0 };
  return output.enum ? { enum: output.enum } : convert("input");
}

function shapeOf(name: string, type: FieldType, path: string): Schema {
  if (TARGET_LISTS.test(path)) {
    const item = path === "targets" && name === "config" ? targetId : { enum: [...(targetId.enum ?? []), "*"] };
    return { anyOf: [{ type: "array", items: item }, { type: "string" }] };
  }
  if ("table" in type) return objectOf(name, (type as Section).table, `${path}.`);
  if (!("item" in type)) return leaf(type);
  const item = shapeOf(name, (type as Collection).item, `${path}.*`);
  const { of, shorthand } = type as Collection;
  if (of === "list") return { type: "array", items: shorthand ? { anyOf: [{ type: "string" }, item] } : item };
  return {
    type: "object",
    additionalProperties: orEmpty(item),
    ...(path === "outputs" && { propertyNames: targetId }),
  };
}

/** A key with no value counts as absent, and in the local layer it removes the shared value. */
function orEmpty(schema: Schema): Schema {
  if (schema.enum) return { enum: [...schema.enum, null] };
  if (schema.anyOf) return { anyOf: [...schema.anyOf, { type: "null" }] };
  return schema.type ? ({ ...schema, type: [schema.type, "null"].flat() } as unknown as Schema) : schema;
}

function objectOf(name: string, table: FieldTable, prefix = ""): Schema {
  const property = ([key, type]: [string, FieldType]): [string, Schema] => [
    key,
    type === notImplemented
      ? { description: "agf does not implement this key of agnostic-ai.", doNotSuggest: true }
      : { description: DESCRIPTIONS[name]?.[prefix + key], ...orEmpty(shapeOf(name, type, prefix + key)) },
  ];
  const properties = Object.fromEntries(Object.entries(table).map(property));
  return { type: "object", properties, additionalProperties: false };
}

/** By file name. A spec may have keys that agf does not know, which pass through to the tools; the config may not. */
export function jsonSchemas(): Record<string, Schema> {
  const $schema = "http://json-schema.org/draft-07/schema#";
  const specs = specKinds
    .filter((kind) => SPEC_KINDS[kind].format === "yaml")
    .map((kind) => [
      `${kind}.schema.json`,
      {
        $schema,
        title: `agf ${SPEC_KINDS[kind].noun}`,
        ...objectOf(kind, { ...IDENTITY_FIELDS, ...SPEC_FIELDS[kind] }),
        additionalProperties: true,
      },
    ]);
  const config = { $schema, title: CONFIG_FILE, ...objectOf("config", CONFIG_FIELDS) };
  return { "config.schema.json": config, ...Object.fromEntries(specs) };
}
