// moved
export type { Build } from "../driver/mode.ts";
export { build } from "../modes/index.ts";
export { buildAt, hasLocalLayer, hasNoSpecs, requireRoot, requireSource } from "../modes/project.ts";
export { type BuildOptions, buildLoaded, unreachedHooks } from "./former-modes.ts";
