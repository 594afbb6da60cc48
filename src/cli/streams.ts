/** Writes to stdout and stderr, and asks questions on the terminal. */
import { fstatSync, writeSync } from "node:fs";
import { errorCode } from "../disk/paths.ts";

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 } as const;
type Stream = keyof typeof DESCRIPTORS;

/** Touching `process.stdout` loads Node's stream and socket code, so that is done only for a character device. */
export function isTerminal(stream: Stream): boolean {
  return fstatSync(DESCRIPTORS[stream]).isCharacterDevice() && process[stream].isTTY === true;
}

export function terminalWidth(): number {
  return (isTerminal("stdout") && process.stdout.columns) || 80;
}

/** Writes all of `text` before it returns. A reader that has gone away (`agf list | head`) is not an error. */
export function write(stream: "stdout" | "stderr", text: string): void {
  if (text === "") return;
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

/** Asks on the terminal. Only `y` and `yes` confirm. The end of input does not. */
export async function confirm(question: string): Promise<boolean> {
  const prompt = (await import("node:readline")).createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    prompt.on("close", () => resolve(false));
    prompt.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(?:es)?$/i.test(answer.trim()));
      prompt.close();
    });
  });
}
