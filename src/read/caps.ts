// moved
export * from "./loads.ts";
