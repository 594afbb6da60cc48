/** Starts `agf lsp` for each workspace folder. All features are the server's, so they follow the project's own agf. */
import { dirname } from "node:path";
import spawn from "cross-spawn";
import { commands, type ExtensionContext, RelativePattern, type WorkspaceFolder, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { findAgf } from "./find-agf.ts";

/** By name and not by language, since VS Code has its own languages for skills, prompts and instructions. */
const PATTERNS = ["**/*.{md,mdc,json,jsonc,toml,yaml,yml,rules}", "**/.*", "**/.*/**"];
const CONFIGS = "**/agnostic-ai.{yaml,yml}";

let clients: LanguageClient[] = [];
let lastChange: Promise<unknown> = Promise.resolve();

function startServer(program: string, cwd: string) {
  const args = ["lsp", "--stdio", "--clientProcessId", String(process.pid)];
  if (!/\.[cm]?js$/.test(program)) return spawn(program, args, { cwd });
  // The editor's own Node runs a script, since a desktop launcher often gives the editor a PATH without Node.
  return spawn(process.execPath, [program, ...args], { cwd, env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" } });
}

async function reportMissing(folder: WorkspaceFolder, setting: string): Promise<void> {
  const message = setting
    ? `The setting agf.path names "${setting}", which does not exist.`
    : `agf is not installed in ${folder.name} or on PATH. Install it, or set agf.path.`;
  if (await window.showWarningMessage(message, "Try Again")) await restart();
}

async function startClient(folder: WorkspaceFolder): Promise<void> {
  const root = folder.uri.fsPath;
  const setting = workspace.getConfiguration("agf", folder).get("path", "");
  const configs = await workspace.findFiles(new RelativePattern(folder, CONFIGS), "**/node_modules/**", 50);
  const program = findAgf(root, setting, configs.map(({ fsPath }) => dirname(fsPath)).sort());
  // Many repositories have an AGENTS.md and do not use agf. Those get no message.
  if (!program && (setting || configs.length > 0)) void reportMissing(folder, setting);
  if (!program) return;
  const client = new LanguageClient("agf", "agf", async () => startServer(program, root), {
    workspaceFolder: folder,
    documentSelector: PATTERNS.map((pattern) => ({
      scheme: "file",
      pattern: { baseUri: folder.uri.toString(), pattern },
    })),
  });
  clients.push(client);
  client.info(`Running ${program}`, undefined, false);
  await client.start();
}

async function stopClients(): Promise<void> {
  const stopping = clients;
  clients = [];
  await Promise.allSettled(stopping.map((client) => client.dispose()));
}

function restart(): Promise<unknown> {
  lastChange = lastChange.then(stopClients).then(() => {
    const folders = workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === "file") ?? [];
    // The server of an outer folder covers the folders in it.
    const outermost = folders.filter(({ uri }) => !folders.some((other) => uri.path.startsWith(`${other.uri.path}/`)));
    // A client that fails to start shows its own message.
    return Promise.allSettled(outermost.map(startClient));
  });
  return lastChange;
}

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  subscriptions.push(
    commands.registerCommand("agf.restart", async () => void (await restart())),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("agf.path") && restart()),
  );
  await restart();
}

export function deactivate(): Promise<void> {
  return lastChange.then(stopClients);
}
