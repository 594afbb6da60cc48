/** How to run OpenCode against a scripted model. */
import type { ClientProbe } from "../types.ts";

/** For OpenCode and the tools built on it, which differ in the names of their variables and files. */
export function openCodeProbe(name: string): ClientProbe {
  const models: ClientProbe["models"] = ["agf/usual", "agf/other"];
  const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
  return {
    protocol: "openai-chat",
    models,
    launch({ url, prompt, isCommand, model, approveAll }) {
      const [command = "", ...words] = prompt.slice(1).split(" ");
      const provider = {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${url}/v1`, apiKey: "dummy" },
        models: Object.fromEntries(models.map((id) => [id.slice("agf/".length), { id }])),
      };
      return {
        args: ["run", ...(approveAll ? ["--auto"] : []), ...(isCommand ? ["--command", command, ...words] : [prompt])],
        env: {
          ...Object.fromEntries(off.map((part) => [`${name.toUpperCase()}_DISABLE_${part}`, "1"])),
          // It installs a package beside any plugin, and would wait for the registry.
          npm_config_offline: "true",
        },
        home: { [`.config/${name}/config.json`]: { model, provider: { agf: provider } } },
      };
    },
    tools: () => ({
      read: (filePath) => ({ name: "read", input: { filePath } }),
      shell: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
      write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
      edit: (filePath, oldString, newString) => ({ name: "edit", input: { filePath, oldString, newString } }),
      fetch: (url) => ({ name: "webfetch", input: { url, format: "text" } }),
      mcp: (server, tool, input) => ({ name: `${server.replace(/[^\w-]/g, "_")}_${tool}`, input }),
      subagent: (subagent_type, prompt) => ({
        name: "task",
        input: { subagent_type, prompt, description: "Delegate" },
      }),
      // Its tool for skills downloads ripgrep, so the model reads a skill's file.
    }),
    command: (command, args) => `/${command.replaceAll(":", "/")} ${args}`,
  };
}

export const probe = openCodeProbe("opencode");
