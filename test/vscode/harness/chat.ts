/** Holds chats with VS Code's built-in Copilot Chat, against the scripted model. That needs no sign-in. */
import { startModel } from "../../../src/verify/session/model.ts";
import { MAIN, PROMPT, play } from "../../../src/verify/session/script.ts";
import { startVsCode, until } from "./editor.ts";

/** A model's name decides which tools VS Code offers it for edits. */
export const MODELS = ["claude-sonnet-4.5", "gpt-5.1", "gemini-2.5-pro"];

const tools = () => ({
  read: (filePath) => ({ name: "read_file", input: { filePath, startLine: 1, endLine: 50 } }),
  shell: (command) => ({ name: "run_in_terminal", input: { command, explanation: "Run", goal: "Test", mode: "sync" } }),
  write: (filePath, content) => ({ name: "create_file", input: { filePath, content } }),
  edit: (filePath, oldString, newString) => ({
    name: "replace_string_in_file",
    input: { filePath, oldString, newString },
  }),
  mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
  subagent: (agentName, prompt) => ({ name: "runSubagent", input: { agentName, prompt, description: "Delegate" } }),
});

function modelList(url) {
  const facts = { url: `${url}/v1/chat/completions`, toolCalling: true, vision: true };
  const limits = { maxInputTokens: 400_000, maxOutputTokens: 8000 };
  const models = MODELS.map((id) => ({ id, name: id, ...facts, ...limits }));
  return [{ name: "Scripted", vendor: "customendpoint", models }];
}

/** Like `startVsCode`, but each window also has `chat`. */
export async function startChat({ settings, env } = {}) {
  let player = play([], { tools }, { token: PROMPT });
  const ignore = async () => {};
  const next = (...request) => player.next(...request);
  const server = await startModel("openai-chat", { next }, { beforeAnswer: ignore, onEnd: ignore });
  const editor = await startVsCode({
    env,
    settings: { "chat.disableAIFeatures": false, ...settings },
    userFiles: { "chatLanguageModels.json": modelList(server.url) },
  });

  /** Plays `script` in a new chat, and approves every call. `attach` are files that the user adds to the prompt. */
  async function chat({ root, page, run, command }, { script = [], attach = [], model = MODELS[0], prompt = "" } = {}) {
    const start = server.requests.length;
    player = play(script, { tools }, { root, model, token: PROMPT });
    await command("workbench.action.chat.newChat");
    await run(
      async (vscode, options, files) => {
        const attachFiles = files.map((file) => vscode.Uri.file(file));
        await vscode.commands.executeCommand("workbench.action.chat.open", { ...options, attachFiles });
      },
      { query: `${prompt} ${PROMPT}`.trim(), mode: "agent", modelSelector: { id: model } },
      attach.map((path) => `${root}/${path}`),
    );
    const requests = () => server.requests.slice(start);
    const turns = () => requests().filter(({ thread }) => thread === MAIN);
    const allow = page
      .locator(".interactive-session")
      .getByRole("button", { name: /^Allow/ })
      .last();
    await until(async () => {
      if (await allow.isVisible()) await allow.click({ timeout: 2000 });
      const isOver = turns().some(({ step }) => step === undefined);
      return isOver && (await page.locator(".chat-response-loading").count()) === 0;
    }, 200_000);
    const [first, last] = [turns()[0], turns().at(-1)];
    return {
      requests: requests(),
      first: first.text,
      last: last.text,
      /** The tools that the model was offered, each with its `name` and `parameters`. */
      offered: first.body.tools.map((tool) => tool.function),
      /** What the model was told after each call. */
      results: last.body.messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.stringify(content)),
    };
  }

  return {
    home: editor.home,
    /** `servers` are the MCP servers that the test will call, by the names that they give themselves. */
    async open(root, servers = []) {
      const window = await editor.open(root);
      // Until a user has opened the list of models, the chat asks for a sign-in and ignores the user's own models.
      await until(() => window.command("workbench.action.chat.manage").then(() => true));
      const modelSelector = { id: MODELS[0] };
      await until(() => window.command("workbench.action.chat.open", { modelSelector }).then(() => true));
      await window.command("workbench.action.closeAllEditors");
      // A chat that starts while VS Code is still looking for subagents, or starting servers, is sent without them.
      await until(async () => {
        const { first, offered } = await chat(window);
        const isOffered = (server) => offered.some(({ name }) => name.startsWith(`mcp_${server}_`));
        return first.includes("<agents>") && servers.every(isOffered);
      }, 200_000);
      return { ...window, chat: (options) => chat(window, options) };
    },
    async stop() {
      await editor.stop();
      server.close();
    },
  };
}
