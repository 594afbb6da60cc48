/** How to run Qwen Code against a scripted model. */
import type { ClientProbe } from "../types.ts";

export const probe: ClientProbe = {
  protocol: "openai-chat",
  models: ["qwen3-coder-plus", "qwen3-coder-flash"],
  switches: { ".qwen/settings.json": ["context.fileName", "disableAllHooks", "mcp.allowed", "mcp.excluded"] },
  launch: ({ root, url, prompt, model, approveAll }) => ({
    args: ["--approval-mode", approveAll ? "yolo" : "default", "-p", prompt],
    env: { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, QWEN_CODE_NO_RELAUNCH: "true" },
    home: {
      ".qwen/settings.json": {
        model: { name: model, skipLoopDetection: true },
        security: { auth: { selectedType: "openai" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        memory: { enableManagedAutoMemory: false },
      },
      ".qwen/trustedFolders.json": { [root]: "TRUST_FOLDER" },
    },
  }),
  tools: () => ({
    read: (file_path) => ({ name: "read_file", input: { file_path } }),
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({ name: "edit", input: { file_path, old_string, new_string } }),
    fetch: (url) => ({ name: "web_fetch", input: { url, prompt: "Read it." } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
    subagent: (subagent_type, prompt) => ({
      name: "agent",
      input: { subagent_type, prompt, description: "Delegate", run_in_background: false },
    }),
    skill: (skill) => ({ name: "skill", input: { skill } }),
  }),
  interactiveEvents: ["SessionEnd"],
  command: (name, args) => `/${name} ${args}`,
};
