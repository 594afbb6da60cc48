/** Writes to stdout and stderr, and asks questions on the terminal. */
import { fstatSync, writeSync } from "node:fs";
import { errorCode } from "../disk/paths.ts";
import { FRAME_MS, ProgressLine } from "../report/progress.ts";
import { listenToProgress } from "../syntax/progress.ts";

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 } as const;
type Stream = keyof typeof DESCRIPTORS;

/** Touching `process.stdout` loads Node's stream and socket code, so that is done only for a character device. */
export function isTerminal(stream: Stream): boolean {
  return fstatSync(DESCRIPTORS[stream]).isCharacterDevice() && process[stream].isTTY === true;
}

export function terminalWidth(): number {
  return (isTerminal("stdout") && process.stdout.columns) || 80;
}

let progress: ProgressLine | undefined;
let timer: NodeJS.Timeout | undefined;

/** Shows a line on stderr whenever work goes on for a second with no output. Only a terminal gets it. */
export function startProgress(title: string): void {
  if (!isTerminal("stderr") || process.env.TERM === "dumb") return;
  const { stderr } = process;
  progress = new ProgressLine(title, {
    columns: () => stderr.columns || 80,
    write: (text) => stderr.write(text),
    now: Date.now,
  });
  listenToProgress((subject, blocks) => progress?.update(subject, blocks));
  timer = setInterval(() => progress?.update(), FRAME_MS).unref();
}

export function stopProgress(): void {
  progress?.clear();
  progress = undefined;
  clearInterval(timer);
  listenToProgress(undefined);
}

/** Writes all of `text` before it returns. A reader that has gone away (`agf list | head`) is not an error. */
export function write(stream: "stdout" | "stderr", text: string): void {
  if (text === "") return;
  progress?.clear();
  if (isTerminal(stream)) return void process[stream].write(text);
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(DESCRIPTORS[stream], bytes, written);
    } catch (thrown) {
      if (errorCode(thrown) === "EPIPE") return;
      if (errorCode(thrown) !== "EAGAIN") throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Whether somebody sees the output, and can answer a question. */
export function canAsk(): boolean {
  return (["stdin", "stdout", "stderr"] as const).every(isTerminal);
}

/** Asks on the terminal. Only `y` and `yes` confirm. The end of input does not. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test(await ask(`${question} [y/N]`));
}

/** Reads one line from the terminal. It is empty at the end of input. */
export async function ask(question: string): Promise<string> {
  const paused = progress;
  paused?.clear();
  progress = undefined;
  const prompt = (await import("node:readline")).createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    prompt.on("close", () => {
      paused?.clear();
      progress = paused;
      resolve("");
    });
    prompt.question(`${question} `, (answer) => {
      resolve(answer.trim());
      prompt.close();
    });
  });
}
