import { posix } from "node:path";
import { collect } from "../../../ir/diagnostic.ts";
import { holds } from "../../../read/item.ts";
import { parseYaml } from "../../../syntax/yaml.ts";
import { addKey } from "../../fixes/edits.ts";
import { fileRule, projectRule } from "../../rule.ts";
import type { Project, Subject } from "../../subject.ts";
import { asFlag, brief, isBlank, kebabCase, nameOf, textField } from "../../views/fields.ts";
import { readIfText } from "../../views/paths.ts";
import { isEnglish, wordsOf } from "../../views/prose.ts";
import { similarPairs } from "../similar.ts";

/** "Run it for ..." says when to use a skill, and "Run checks for ..." what it does. */
const SAYS_WHEN =
  /\bwhen(?:ever)?\b|\btrigger|\b(?:(?:use[ds]?|invoked?|activate[ds]?|consult)\b[^.\n]{0,40}|(?:apply|run|load|call|read) (?:(?:this|it)\b[^.\n]{0,40})?)\b(?:for|if|before|after|during|while|on|at|to|as|in|with|once|proactively)\b|\b(?:before|after) (?:\w+ing|any|each|every)\b|\bif (?:the user|you)\b/i;

function isModelInvoked({ document }: Subject): boolean {
  return asFlag(document.data["disable-model-invocation"]) !== true;
}

/** Some tools keep the switch for a manual skill in a file beside it. */
function isManualBySidecar({ tool, path, draft }: Subject, { tree }: Project): boolean {
  const sidecar = draft ? undefined : tool.skills?.sidecar;
  const file = sidecar && readIfText(tree, posix.join(posix.dirname(path), sidecar.path));
  const data = file && collect([], () => parseYaml(file).data);
  return sidecar !== undefined && data !== undefined && holds(data, sidecar.manual);
}

const noRouting = fileRule("AGF103", ["skill"], function* (subject, project) {
  const { document } = subject;
  const description = textField(document, "description")?.trim();
  if (!description || !isModelInvoked(subject) || !isBlank(document.data.when_to_use)) return;
  if (SAYS_WHEN.test(description) || !isEnglish(description) || isManualBySidecar(subject, project)) return;
  yield {
    at: document.locate(["description"], "key"),
    message: `missing guard: the description of \`${brief(nameOf(subject))}\` never says when to use the skill, so the model may not pick it`,
    help: 'Add a sentence that starts with "Use when".',
  };
});

const sameRouting = projectRule("AGF103", ["skill"], function* ({ subjects }) {
  const skills = subjects.filter((subject) => subject.kind === "skill" && isModelInvoked(subject));
  const words = (skill: Subject): string[] => wordsOf(textField(skill.document, "description") ?? "");
  const compete = (a: Subject, b: Subject): boolean =>
    a.place === b.place && a.scope === b.scope && nameOf(a) !== nameOf(b);
  const reported = new Set<Subject>();
  for (const [first, second] of similarPairs(skills, words, 0.9, compete)) {
    if (reported.has(second)) continue;
    reported.add(second);
    yield {
      at: second.document.locate(["description"], "key"),
      message: `conflict: \`${nameOf(second)}\` and \`${nameOf(first)}\` have nearly the same description, so the model cannot choose between them`,
      related: [{ at: first.document.locate(["description"], "key"), note: "the other one" }],
      help: "Say in each what sets it apart.",
    };
  }
});

const unreachable = fileRule("AGF107", ["skill", "command"], function* (subject) {
  const { document } = subject;
  if (asFlag(document.data["user-invocable"]) !== false || isModelInvoked(subject)) return;
  yield {
    at: document.locate(["user-invocable"], "key"),
    message: `neither you nor the model can start \`${brief(nameOf(subject))}\``,
    related: [{ at: document.locate(["disable-model-invocation"], "key"), note: "hidden from the model here" }],
    help: "Remove `user-invocable: false` to keep it as a slash command.",
  };
});

const autoInvoked = fileRule("AGF108", ["skill"], function* (subject) {
  const name = kebabCase(nameOf(subject));
  if (
    !/^(?:deploy|ship|publish|release|delete|drop)(?:-|$)/.test(name) ||
    /-(?:notes|docs|guide|checklist)$/.test(name)
  )
    return;
  if (!isModelInvoked(subject) || asFlag(subject.document.data["user-invocable"]) === false) return;
  yield {
    at: subject.document.locate(["name"]),
    message: `safety policy: \`${brief(nameOf(subject))}\` seems to have side effects, and the model may start it unasked`,
    help: "Add `disable-model-invocation: true`, so that only you can start it.",
    fix: addKey(subject.document, [], "disable-model-invocation", true, "last"),
  };
});

export const ROUTING_RULES = [noRouting, sameRouting, unreachable, autoInvoked];
