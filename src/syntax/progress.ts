/**
 * Lets long work tell a terminal that it goes on. Most of the work is synchronous, where no timer fires, so its loops
 * call `tick`. Without a listener these calls do nothing.
 */

/** `subject` is what the work is at, such as a file. `blocks` says that no call will come until that has ended. */
export type ProgressListener = (subject?: string, blocks?: boolean) => void;

let listener: ProgressListener | undefined;

export function listenToProgress(next: ProgressListener | undefined): void {
  listener = next;
}

export function tick(subject?: string, blocks?: boolean): void {
  listener?.(subject, blocks);
}
