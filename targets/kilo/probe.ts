/** How to run Kilo against a scripted model. */
import { openCodeProbe } from "../opencode/probe.ts";

export const probe = openCodeProbe("kilo");
