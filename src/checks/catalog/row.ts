import type { Certainty, Code, Severity } from "../../ir/diagnostic.ts";

/** `docs`: a vendor's documentation, an open specification, a measurement or agf's own format. `rec`: a recommendation. */
export type Basis = "docs" | "rec";
/**
 * `safe` is applied by `--fix`, except where the fix could grant something. `unsafe` needs the author's intent, and is
 * applied by `--fix-unsafe`.
 */
export type Fixability = "safe" | "unsafe" | "none";

export type Row = [name: string, Severity, Certainty, Basis, Fixability, meaning: string, remedy: string];
export type Rows = Record<Code, Row>;
