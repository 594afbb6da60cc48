// moved
export { placeOf } from "../driver/index.ts";
export { compile } from "../modes/index.ts";
export { carryOut, planBuild } from "./former-modes.ts";
