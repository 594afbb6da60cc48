import type { Command } from "../command.ts";

export default {
  summary: "Run the language server, for lint's findings and fixes in an editor",
  options: [
    ["--stdio", "Talk over stdin and stdout, which is the default"],
    ["--clientProcessId <pid>", "Exit when this process does; editors add it"],
  ],
  examples: [["agf lsp", "The command to give your editor; see docs/editors.md"]],
  async run() {
    const { serve } = await import("../../lsp/server.ts");
    // The connection keeps the process alive, and ends it when the editor says so.
    serve(process.stdin, process.stdout);
    return {};
  },
} satisfies Command;
