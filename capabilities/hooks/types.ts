// moved
export type { EventFacts, HandlerType, HookFacts } from "../types.ts";
