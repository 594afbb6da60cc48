/** Helpers for writing a tool's facts. */
import type { CrossRead, EventFacts, Evidence, Support } from "./types.ts";

/** The evidence for a gap that neither the vendor's documentation nor a run of the client confirms. */
export const HEARSAY: Evidence = { docs: "unverified, from other tools' descriptions of it" };

export const UNCONFIRMED: Support = unverified(
  "its vendor has not confirmed this, so agf writes what similar programs write",
);

/** With only `HEARSAY` for evidence, the claim is unverified. */
export function native(evidence: Evidence): Support {
  return evidence === HEARSAY ? UNCONFIRMED : { level: "native", evidence };
}

export function degraded(evidence: Evidence, loss: string, help?: string): Support {
  return { level: "degraded", loss, help, evidence };
}

export function unsupported(evidence: Evidence, loss: string, help?: string): Support {
  return { level: "unsupported", loss, help, evidence };
}

export function unverified(loss: string, help?: string): Support {
  return { level: "unverified", loss, help };
}

/** Fields whose native key is their own name. */
export function sameKeys(names: string): Record<string, string> {
  return Object.fromEntries(names.split(" ").map((name) => [name, name]));
}

export function reading(copies: CrossRead["copies"], paths: string, more: Partial<CrossRead> = {}): CrossRead[] {
  return paths.split(" ").map((path) => ({ path, copies, ...more }));
}

/** The same claim for several traits. */
export function traitsNamed(names: string, support: Support): Record<string, Support> {
  return Object.fromEntries(names.split(" ").map((name) => [name, support]));
}

/** Events that share their facts. */
export function eventsNamed(names: string, facts: EventFacts = {}): Record<string, EventFacts> {
  return Object.fromEntries(names.split(" ").map((name) => [name, facts]));
}
