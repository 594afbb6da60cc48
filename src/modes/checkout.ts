/** Handles a disk without links or exec bits, and file names that differ between systems. Other runs load no more code. */
import { existsSync } from "node:fs";
import { type Checkout, limitedCheckout } from "../disk/checkout.ts";
import type { Build } from "../driver/mode.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { Source } from "../ir/source.ts";
import { composedName } from "../syntax/file-names.ts";
import type { Repair } from "./index-check.ts";

/** Brings the copies up to date that stand in for links. With `dryRun`, it reports those that are not. */
export async function updateLinkCopies(root: string, dryRun = false): Promise<Diagnostic[]> {
  const checkout = limitedCheckout(root);
  if (!checkout || (checkout.hasLinks && !existsSync(checkout.copiesFile))) return [];
  return (await import("./link-copies.ts")).updateCopies(checkout, root, dryRun);
}

/** Loads the code for copies and runs `work` with it, if the checkout has any copy. */
export async function withLinkCopies<T>(
  root: string,
  work: (code: typeof import("./link-copies.ts"), checkout: Checkout) => T,
): Promise<T | undefined> {
  const checkout = limitedCheckout(root);
  return checkout && existsSync(checkout.copiesFile) ? work(await import("./link-copies.ts"), checkout) : undefined;
}

/** Finds what works here and would break in another clone. Without a build, git's index is not checked. */
export async function findRepairs(root: string, source: Source, build?: Build): Promise<Repair[]> {
  const checkout = build && limitedCheckout(root);
  if (!checkout && source.files.every((path) => composedName(path) === path)) return [];
  const { decomposedNames, indexRepairs } = await import("./index-check.ts");
  return [...decomposedNames(root, source), ...(checkout ? indexRepairs(checkout, build) : [])];
}
