import type { Command } from "../command.ts";

export default {
  summary: "Run the language server, which shows lint findings in your editor",
  options: [
    ["--stdio", "Use stdin and stdout (the default)"],
    ["--clientProcessId <pid>", "Exit when this process exits (editors pass this option)"],
  ],
  examples: [["agf lsp", "Set this as the server command in your editor; see docs/editors.md"]],
  async run() {
    const { serve } = await import("../../lsp/server.ts");
    // The connection keeps the process alive, and ends it when the editor says so.
    serve(process.stdin, process.stdout);
    return {};
  },
} satisfies Command;
