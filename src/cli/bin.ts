/** The `agf` executable. It only loads the code and runs it. */
import { runCommandLine } from "./chunks.ts";

runCommandLine(__dirname, require, process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
