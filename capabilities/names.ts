import { REGISTRY } from "./index.ts";

export type { NamedKind } from "./types.ts";

export const NAME_RULES = Object.fromEntries(REGISTRY.flatMap(({ id, names }) => (names ? [[id, names]] : [])));
