import { auditAgentsMd } from "../../checks/audit/agents-md.ts";
import { auditSubagents } from "../../checks/audit/subagents.ts";
import { openInput, projectInput } from "../../checks/open/project.ts";
import { agentsMdJson, formatAgentsMd, formatSubagents } from "../../report/audit.ts";
import { projectRoot } from "../../source/root.ts";
import type { Command } from "../command.ts";
import { oneOf } from "../options.ts";

export default {
  args: "[agents-md|agents]",
  summary: "Review the content of the root AGENTS.md and of the subagents",
  examples: [
    ["agf audit", "Review AGENTS.md and the subagents"],
    ["agf audit agents-md", "Check that AGENTS.md says what an agent needs"],
    ["agf audit agents --json", "Each subagent's findings, by level"],
  ],
  async run({ args: [report], cwd, colors }) {
    if (report) oneOf("report", report, ["agents-md", "agents"]);
    const opened = await openInput(projectInput(projectRoot(cwd)), new Map(), { sourceOnly: report === "agents-md" });
    const file = report === "agents" ? undefined : auditAgentsMd(opened.project);
    const agents = report === "agents-md" ? undefined : auditSubagents(opened);
    const isCritical = agents?.some(({ findings }) => findings.some(({ severity }) => severity === "CRITICAL"));
    return {
      exitCode: file?.failure || isCritical ? 1 : 0,
      diagnostics: file?.failure ? [file.failure] : [],
      text: [file && formatAgentsMd(file, colors), agents && formatSubagents(agents, colors)]
        .filter(Boolean)
        .join("\n"),
      json: { agents_md: file && agentsMdJson(file), agents },
    };
  },
} satisfies Command;
