/** The `agf` executable. It only loads a bundle and runs it. */
import { Bundles } from "./bundle.ts";
import { paceOf } from "./engine.ts";

const argv = process.argv.slice(2);
new Bundles(__dirname, require, paceOf(argv)).run(argv).then((exitCode) => {
  process.exitCode = exitCode;
});
