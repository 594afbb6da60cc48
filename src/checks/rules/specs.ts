/** Lint rules that apply only to the specs of a source. */
import { supportOf } from "../../../capabilities/support.ts";
import { TARGETS } from "../../../targets/index.ts";
import { nounOf, specKinds } from "../../ir/kinds.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import { isBlank } from "../queries/fields.ts";
import { fileRule, projectRule } from "../rule.ts";

const NAMES_WHAT_IT_RUNS = ["command", "url", "prompt", "server"];

const emptySpec = fileRule(
  "LINT001",
  ["rule", "skill", "agent", "command", "hook", "mcp", "review", "ignore"],
  function* ({ document, draft, kind }) {
    const keys = ["description", ...(kind === "hook" || kind === "mcp" ? NAMES_WHAT_IT_RUNS : [])];
    if (!draft || document.body.trim() !== "" || keys.some((key) => !isBlank(document.data[key]))) return;
    yield {
      at: document.locate([]),
      message: `this ${nounOf(draft.kind)} has neither a body nor a description`,
      help: "Write it, or delete the file.",
    };
  },
);

/** One finding for each kind, on its first spec. */
export const deadSpec = projectRule("LINT004", "all", function* ({ source, subjects }) {
  for (const kind of specKinds) {
    const supporting = TARGETS.filter(({ capabilities }) => supportOf(capabilities, kind).level !== "unsupported").map(
      ({ id }) => id,
    );
    const [first, ...others] = subjects.filter(
      (checked) => checked.draft?.kind === kind && checked.spec?.fields.disabled !== true,
    );
    if (!first || supporting.some((id) => source?.targets.includes(id))) continue;
    yield {
      at: first.document.locate([]),
      message: `no enabled target supports ${countOf(others.length + 1, nounOf(kind))}, so nothing is written for ${others.length > 0 ? "them" : "it"}`,
      related: others.slice(0, 20).map(({ document }) => ({ at: document.locate([]), note: "also this one" })),
      help:
        supporting.length > 0
          ? `Add ${listWords(supporting, "or")} to \`targets\`, or delete the spec.`
          : "Delete the spec.",
    };
  }
});

export const SPEC_RULES = [emptySpec, deadSpec];
