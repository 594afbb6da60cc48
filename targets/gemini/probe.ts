/** How to run Gemini CLI against a scripted model. */
import { createHash } from "node:crypto";
import type { ClientProbe } from "../types.ts";

export const probe: ClientProbe = {
  protocol: "gemini",
  models: ["gemini-2.5-pro", "gemini-2.5-flash-lite"],
  switches: {
    ".gemini/settings.json": [
      "context.fileName",
      "hooksConfig.enabled",
      "skills.disabled",
      "mcp.allowed",
      "mcp.excluded",
    ],
  },
  launch({ root, url, prompt, model, approveAll, filesIn, hasPlugin }) {
    const acknowledged = filesIn(".gemini/agents").map((content) => [
      /^name: "?([\w-]+)/m.exec(String(content))?.[1],
      createHash("sha256").update(content).digest("hex"),
    ]);
    return {
      args: ["--approval-mode", approveAll ? "yolo" : "default", "-p", prompt],
      env: {
        GEMINI_API_KEY: "dummy",
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_CLI_NO_RELAUNCH: "true",
        // Otherwise it asks whether it may trust the extension's folder.
        ...(hasPlugin && { GEMINI_CLI_TRUST_WORKSPACE: "true" }),
      },
      home: {
        ".gemini/settings.json": {
          model: { name: model, disableLoopDetection: true },
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false },
        },
        ".gemini/trustedFolders.json": { [root]: "TRUST_FOLDER" },
        ".gemini/acknowledgments/agents.json": { [root]: Object.fromEntries(acknowledged) },
      },
    };
  },
  tools: () => ({
    read: (file_path) => ({ name: "read_file", input: { file_path } }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({
      name: "replace",
      input: { file_path, old_string, new_string, instruction: "Change it." },
    }),
    fetch: (url) => ({ name: "web_fetch", input: { prompt: `Read ${url}` } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server.replace(/[^\w.:-]/g, "_")}_${tool}`, input }),
    subagent: (agent_name, prompt) => ({ name: "invoke_agent", input: { agent_name, prompt } }),
    skill: (name) => ({ name: "activate_skill", input: { name } }),
  }),
  command: (name, args) => `/${name} ${args}`,
  endSubagent: { name: "complete_task", input: { result: "Done." } },
  plugins: { install: ({ folder }) => [["extensions", "install", folder, "--consent"]], lacks: ["rule"] },
};
