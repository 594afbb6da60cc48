/** On Windows a virus scanner, a search index or an editor opens each new file for a moment, and nobody can then move it. */
import { errorCode } from "../disk/paths.ts";

const BLOCKED = ["EPERM", "EBUSY", ...(process.platform === "win32" ? ["EACCES"] : [])];
/** In milliseconds; about 2.5 seconds in all. */
const PAUSES = [5, 10, 20, 40, 80, 160, 320, 640, 1280];

/** Runs a rename or a removal, and tries again while another program blocks it. */
export function retryWhileBlocked(operation: () => void): void {
  for (const pause of PAUSES) {
    try {
      operation();
      return;
    } catch (thrown) {
      if (!BLOCKED.includes(errorCode(thrown) ?? "")) throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  operation();
}
