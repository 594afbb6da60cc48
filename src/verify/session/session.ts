/** One run of a real client against the scripted model, with a home folder and an environment of its own. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { ClientProbe, Launch } from "../../../targets/types.ts";
import { shellWord } from "../../syntax/quoting.ts";
import { inTemporaryFolder, type ProgramResult, runProgram, waitForProgramsIn } from "../programs.ts";
import { type ModelRequest, startModel } from "./model.ts";
import { MAIN, PROMPT, play, type Script } from "./script.ts";

export interface Session {
  clientProbe: ClientProbe;
  /** The client's path. */
  program: string;
  /** The project's real path. */
  root: string;
  /** See `LaunchOptions.cache`. */
  cache: string;
  script?: Script;
  /** Slash commands to start with, instead of a plain prompt: one, unless the client takes several. */
  commands?: { name: string; args?: string }[];
  /** The subfolder to start in. */
  folder?: string;
  model?: string;
  /** Default: true. */
  approveAll?: boolean;
  env?: Record<string, string>;
  /** More files for the home folder. */
  home?: Launch["home"];
  /** The arguments of the client's commands that install a plugin. They run first, in the session's home folder. */
  install?: string[][];
  timeoutMs?: number;
  /** Called just before each of the model's answers in the main thread. */
  onAnswer?(): void;
}

export interface Transcript extends ProgramResult {
  /** All requests. They include background requests, such as one for a title, which can come at any time. */
  requests: ModelRequest[];
  /** The requests of the session's own thread. */
  turns: ModelRequest[];
  /** Whether the client played the script to its end. */
  finished: boolean;
  /** The install command that failed. The session then did not start, and the result is that command's. */
  failedInstall?: string[];
  /** The text of the session's first and last request; empty if it sent none. */
  first: string;
  last: string;
}

export const DEFAULT_TIMEOUT_MS = 60_000;

export function putFile(path: string, content: string | Uint8Array, executable = false): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: executable ? 0o755 : 0o644 });
}

/** Only `PATH` is taken from the user's environment, so the client gets no key, token, proxy or config folder. */
export function cleanEnvironment(home: string): Record<string, string> {
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
  const temporary = join(home, "tmp");
  mkdirSync(temporary, { recursive: true });
  return { PATH: folders.join(delimiter), HOME: home, USERPROFILE: home, TMPDIR: temporary, LANG: "C.UTF-8" };
}

/** The fake model refuses to be a proxy, so a client that respects these variables cannot reach the network. */
function proxyVariables(url: string): Record<string, string> {
  return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
}

function filesIn(folder: string): Buffer[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map(({ name }) => readFileSync(join(folder, name)));
}

/** `script` gives a program a terminal. Its arguments differ between Linux and the BSDs. */
function inTerminal(argv: string[]): string[] {
  const rest =
    process.platform === "linux" ? ["-c", argv.map(shellWord).join(" "), "/dev/null"] : ["/dev/null", ...argv];
  return ["script", "-q", ...rest];
}

export function runSession(session: Session): Promise<Transcript> {
  const {
    clientProbe,
    root,
    cache,
    script = [],
    commands = [],
    model = clientProbe.models[0],
    approveAll = true,
  } = session;
  const { timeoutMs = DEFAULT_TIMEOUT_MS, install = [] } = session;
  const isCommand = commands.length > 0;
  const prompt = commands.map(({ name, args = "" }) => clientProbe.command(name, args).trim()).join("\n") || PROMPT;
  // A command replaces the prompt, so every request is then the session's own.
  const player = play(script, clientProbe, { root, model, token: isCommand ? "" : PROMPT });
  return inTemporaryFolder(async (home) => {
    const ended = new AbortController();
    const timeUp = AbortSignal.timeout(timeoutMs);
    const hooksEnded = async (): Promise<void> => {
      if (clientProbe.detachesHooks) await waitForProgramsIn([root, session.env?.HOME ?? home], timeUp);
    };
    const { url, requests, close } = await startModel(clientProbe.protocol, player, {
      async beforeAnswer(thread) {
        await hooksEnded();
        if (thread === MAIN && !timeUp.aborted) session.onAnswer?.();
      },
      onEnd: () => ended.abort(),
    });
    try {
      const servers = (session.script ?? []).flat().flatMap((action) => ("mcp" in action ? action.mcp : []));
      const setting = {
        root,
        url,
        prompt,
        isCommand,
        model,
        approveAll,
        servers,
        cache,
        timeoutMs,
        hasPlugin: install.length > 0,
      };
      const launch = clientProbe.launch({ ...setting, filesIn: (folder) => filesIn(join(root, folder)) });
      for (const [path, content] of Object.entries({ ...launch.home, ...session.home })) {
        putFile(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
      }
      const options = {
        cwd: join(root, session.folder ?? ""),
        env: { ...cleanEnvironment(home), ...proxyVariables(url), ...launch.env, ...session.env },
        timeoutMs,
      };
      for (const args of install) {
        const result = await runProgram(session.program, args, options);
        if (result.exitCode !== 0)
          return { ...result, requests, turns: [], finished: false, failedInstall: args, first: "", last: "" };
      }
      const argv = [session.program, ...launch.args];
      const [program = "", ...args] = launch.interactive ? inTerminal(argv) : argv;
      const result = await runProgram(program, args, {
        ...options,
        stop: launch.interactive ? ended.signal : undefined,
        interactive: launch.interactive,
      });
      await hooksEnded();
      const turns = requests.filter(({ thread }) => thread === MAIN);
      const isRefusal =
        !!clientProbe.endsOnRefusal && result.exitCode === 0 && turns.at(-1)?.step === script.length - 1;
      return {
        ...result,
        requests,
        turns,
        finished: ended.signal.aborted || isRefusal,
        first: turns[0]?.text ?? "",
        last: turns.at(-1)?.text ?? "",
      };
    } finally {
      close();
    }
  });
}
