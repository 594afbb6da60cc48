/** JSON from a tool or a script, whose shape is not certain. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

export type JsonObject = Record<string, unknown>;

export function asObject(value: unknown): JsonObject | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
}

export function asText(value: unknown): string | undefined {
  return value === undefined || value === null ? undefined : String(value);
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    // Trimming also takes off the byte order mark that Windows puts first.
    return asObject(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

/** The value at a dotted path of keys. */
export function valueAt(data: JsonObject, path: string): unknown {
  return path.split(".").reduce<unknown>((value, key) => (value as JsonObject | undefined)?.[key], data) ?? undefined;
}

/** Reads one of the files that agf writes beside the adapter. */
export function readData<Data>(folder: string, name: string): Data {
  const data = parseObject(readFileSync(join(folder, name), "utf8"));
  if (!data) throw new Error(`${name} is not a JSON object`);
  return data as Data;
}

/** The event that the tool sends on stdin. */
export function readEvent(): JsonObject {
  const event = parseObject(readFileSync(0, "utf8"));
  if (!event) throw new Error("the event on stdin is not a JSON object");
  return event;
}
