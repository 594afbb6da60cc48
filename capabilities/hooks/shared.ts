// moved
export { permissionTraits } from "../claims.ts";
export { SITUATIONS } from "../features.ts";
