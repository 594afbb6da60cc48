/** The `agf` executable. It only loads the code and runs it. */
import { runCommandLine } from "./chunks.ts";
import { keepsRunning } from "./engine.ts";

const argv = process.argv.slice(2);
runCommandLine(__dirname, require, argv).then((exitCode) => {
  process.exitCode = exitCode;
  // This spares the time in which Node frees its memory. Only a terminal on Windows may still have output to show.
  if (!keepsRunning(argv) && process.platform !== "win32") process.exit();
});
