import { dialectHooks } from "../dialect.ts";

export const hook = dialectHooks();
