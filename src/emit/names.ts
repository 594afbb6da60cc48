import { HEARSAY } from "../../capabilities/claims.ts";
import { NAME_RULES, type NamedKind } from "../../capabilities/names.ts";
import { nounOf } from "../ir/kinds.ts";
import type { Item } from "../ir/source.ts";
import { addGap, type Emission } from "./emission.ts";
import type { Target } from "./target.ts";

/** Reports an item that the tool will drop because of `name`, under which it is written as a `kind`. */
export function checkName(emission: Emission, target: Target, item: Item, kind: NamedKind, name: string): void {
  const rule = NAME_RULES[target.id]?.[kind];
  if (!rule) return;
  const isReserved = rule.reserved?.includes(rule.ignoresCase ? name.toLowerCase() : name);
  if (!isReserved && (rule.form?.pattern.test(name) ?? true)) return;
  const drops = `it ${rule.evidence === HEARSAY ? "is said to drop" : "drops"} the ${nounOf(kind)}`;
  const loss = isReserved
    ? `${drops}, since it keeps that name for itself`
    : `${drops} unless its name ${rule.form?.words}`;
  addGap(emission, target, item, { code: "AGF201", feature: `${item.kind}.name`, loss, help: "Rename it." });
}
