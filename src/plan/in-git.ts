// moved
export * from "./git-records.ts";
export { matchingRecords as heldIn } from "./git-records.ts";
