// moved
export * from "../probe/marked-build.ts";
