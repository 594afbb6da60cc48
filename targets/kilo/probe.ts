/** How to run Kilo against a scripted model. */
import { openCodeDriver } from "../opencode/probe.ts";

export const driver = openCodeDriver("kilo");
