/** The line that shows progress on a terminal, once work has taken a second. */
import { printable } from "./terminal.ts";

const DELAY_MS = 1000;
export const FRAME_MS = 100;
const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\u001b[K";

export interface Screen {
  columns(): number;
  write(text: string): void;
  /** In milliseconds. */
  now(): number;
}

export class ProgressLine {
  #subject = "";
  #start: number;
  #drawnAt?: number;

  constructor(
    private readonly title: string,
    private readonly screen: Screen,
  ) {
    this.#start = screen.now();
  }

  /** Before work that blocks, the line is drawn at once, since there will be no later chance. */
  update(subject = this.#subject, blocks = false): void {
    this.#subject = subject;
    const now = this.screen.now();
    const elapsed = now - this.#start;
    if (!blocks && (elapsed < DELAY_MS || now - (this.#drawnAt ?? -FRAME_MS) < FRAME_MS)) return;
    this.#drawnAt = now;
    const frame = FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length];
    const head = `${frame} ${this.title} ${Math.floor(elapsed / 1000)}s `;
    // A line that wraps could not be erased. Only ASCII is sure to take one column.
    const text = printable(subject).replace(/[^ -~]/gu, "?");
    const room = this.screen.columns() - head.length - 1;
    const tail = text.length > room ? `…${text.slice(text.length - room + 1)}` : text;
    this.screen.write(ERASE_LINE + (room > 0 ? head + tail : frame));
  }

  /** Erases the line, so that other text can be written. The delay then starts again. */
  clear(): void {
    if (this.#drawnAt !== undefined) this.screen.write(ERASE_LINE);
    [this.#start, this.#drawnAt, this.#subject] = [this.screen.now(), undefined, ""];
  }
}
