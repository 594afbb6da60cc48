/** The adapter's entry point. */
import { type Dispatcher, dispatch } from "./dispatch.ts";
import { runHook } from "./hook.ts";
import { type JsonObject, readEvent } from "./json.ts";

const isMain = require.main === module;

const dispatcher: Dispatcher<JsonObject> = {
  dispatch: (tool, event, payload) => dispatch(__dirname, tool, event, payload),
};

function main(): void {
  // With `node -e`, no script's name comes before the arguments.
  const argv = process.argv.slice(isMain ? 2 : 1);
  process.on("uncaughtException", (error) => {
    console.error(`${__filename}: ${error.message.split("\n")[0]}`);
    // Every tool takes exit 2 with a text for a refusal. Rules that cannot be checked must not let a call through.
    process.exitCode = argv.some((word) => /^(rules|failClosed)=/.test(word)) ? 2 : 1;
  });
  const [option, tool = "", event = ""] = argv;
  if (option !== "--dispatch") runHook(__dirname, argv);
  else dispatcher.dispatch(tool, event, readEvent()).then((reply) => console.log(JSON.stringify(reply)));
}

if (isMain) main();

// A hook command that searches for this file calls it as a function. A plugin calls its `dispatch`.
export default Object.assign(main, dispatcher);
