// moved

export { SITUATIONS } from "../features.ts";
export { permissionTraits } from "../shared-facts.ts";
