import { CATALOG, explainCode } from "../../checks/catalog.ts";
import { traceWord } from "../../explain/trace.ts";
import { errorsExceptGaps } from "../../ir/diagnostic.ts";
import { build } from "../../modes/index.ts";
import { requireSource } from "../../modes/project.ts";
import { codeText, fileText, specText } from "../../report/explanation.ts";
import { suggest } from "../../syntax/words.ts";
import { type Command, UsageError } from "../command.ts";
import { type GlobalFlag, withGlobal } from "../options.ts";

const command: Command<GlobalFlag> = {
  args: "<subject>",
  summary: "Explain a diagnostic code, a spec or a generated file",
  examples: [
    ["agf explain AGF204", "Show what a code means, and what to do"],
    ["agf explain rule/api", "Show a spec's outputs and gaps"],
    ["agf explain AGENTS.md", "Show the specs that a file is generated from"],
  ],
  async run({ cwd, args: [subject = ""], flags, colors }) {
    const entry = explainCode(subject);
    if (entry) return { text: codeText(entry, colors), json: entry };
    if (/^(?:AGF|LINT)\d+$/i.test(subject)) {
      const codes = CATALOG.map(({ code }) => code);
      throw new UsageError(
        `there is no code \`${subject}\``,
        suggest(subject, codes, "docs/rules.md lists the codes."),
      );
    }
    const built = await build({ cwd, global: flags.global }).then(requireSource);
    const diagnostics = errorsExceptGaps(built.diagnostics);
    const names = CATALOG.map(({ name }) => name);
    const trace = traceWord(built, cwd, subject, names);
    return "spec" in trace
      ? { text: specText(trace, built.source.targets, colors), json: trace, diagnostics }
      : { text: fileText(trace), json: { file: trace }, diagnostics };
  },
};

export default withGlobal(command, ["agf explain --global skill/release", "The same in your home source"]);
