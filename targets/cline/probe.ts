/** How to run Cline against a scripted model. */
import type { ClientProbe } from "../types.ts";

export const probe: ClientProbe = {
  protocol: "openai-chat",
  models: ["usual", "other"],
  launch({ url, prompt, model }) {
    const provider = "openai-compatible";
    const settings = { provider, apiKey: "dummy", model, baseUrl: `${url}/v1` };
    return {
      // It takes a prompt of one word for a subcommand.
      args: ["--act", "--auto-approve", "true", `${prompt} now`],
      env: { CLINE_SESSION_BACKEND_MODE: "local", CLINE_NO_AUTO_UPDATE: "1" },
      home: {
        ".cline/data/settings/providers.json": {
          version: 1,
          lastUsedProvider: provider,
          providers: { [provider]: { settings, updatedAt: "2026-01-01T00:00:00.000Z", tokenSource: "manual" } },
        },
      },
    };
  },
  tools: () => ({
    read: (path) => ({ name: "read_files", input: { files: [{ path }] } }),
    shell: (command) => ({ name: "run_commands", input: { commands: [command] } }),
    write: (path, new_text) => ({ name: "editor", input: { path, new_text } }),
    edit: (path, old_text, new_text) => ({ name: "editor", input: { path, old_text, new_text } }),
    mcp: (server, tool, input) => ({ name: `${server}__${tool}`, input }),
    subagent: (name, prompt) => ({ name: `subagent_${name.replaceAll("-", "_")}`, input: { prompt } }),
    skill: (skill) => ({ name: "skills", input: { skill } }),
  }),
  detachesHooks: true,
  interactiveEvents: ["UserPromptSubmit"],
  endsOnRefusal: true,
  skillHidesCommand: true,
  command: (name, args) => `/${name} ${args}`,
};
