import { setImmediate } from "node:timers/promises";
import { afterEach } from "vitest";

// Tests that only run programs synchronously never let the event loop turn. After a minute of that, vitest fails the run.
afterEach(() => setImmediate());
