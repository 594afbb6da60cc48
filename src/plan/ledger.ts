// moved
export * from "./records.ts";
export { readRecords as readLedger, type StoredRecords as Ledger, writeRecords as writeLedger } from "./records.ts";
