// moved
export * from "../eject/eject.ts";
