// moved
export { emitOverlays, takesExtraFiles } from "./settings.ts";
