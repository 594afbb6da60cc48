/** Reads the value of `-t` and `--from`: a list of target ids. */
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE } from "../ir/kinds.ts";
import { targetHelp } from "../source/config.ts";
import { asList, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";

/** What `-t` may be: absent, `a,b`, or given several times. */
export type TargetFlag = string | string[] | undefined;

/** The ids that a flag names. A word that is no target is wrong usage. */
export function parseTargets(flag: TargetFlag): string[] {
  const ids = unique(
    asList(flag).flatMap((value) =>
      String(value)
        .toLowerCase()
        .split(/[\s,]+/),
    ),
  ).filter(Boolean);
  const unknown = ids.find((id) => !TARGET_IDS.includes(id));
  if (unknown === undefined) return ids;
  throw new Refusal(error("AGF027", wholeFile(""), `agf has no target \`${unknown}\``, targetHelp(unknown)));
}

/** The enabled targets that a flag names; all of them without the flag. */
export function selectTargets(flag: TargetFlag, enabled: readonly string[]): string[] {
  const ids = parseTargets(flag);
  const off = ids.find((id) => !enabled.includes(id));
  if (off === undefined) return enabled.filter((id) => ids.length === 0 || ids.includes(id));
  const help = `Add it to \`targets\`; \`-t\` only narrows that list, which is ${enabled.join(", ")}.`;
  throw new Refusal(error("AGF001", wholeFile(CONFIG_FILE), `the target \`${off}\` is not enabled`, help));
}
