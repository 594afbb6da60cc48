/** What Kilo supports. */
import { degraded, reading } from "./claims.ts";
import { openCodeFacts } from "./opencode.ts";
import { weakIgnoreFile } from "./shared-facts.ts";
import type { Capabilities } from "./types.ts";

const measured = { measured: "Kilo CLI 7.7.7" };

export function facts(): Capabilities {
  const shared = openCodeFacts(measured, ".kilo");
  const { rule, command, mcp, hook } = shared.kinds;
  return {
    id: "kilo",
    name: "Kilo",
    cli: { command: "kilo", package: "@kilocode/cli" },
    ...shared,
    kinds: {
      ...shared.kinds,
      // It merges `opencode.json` into its own settings, and so loads the rules that are listed there.
      rule: { ...rule, reads: reading("both", ".opencode/rules") },
      command: { ...command, reserved: ["goal"] },
      mcp: {
        ...mcp,
        traits: {
          ...mcp.traits,
          variables: degraded(
            measured,
            "it refuses a project file that has a variable, so that `env` or `headers` entry is left out",
            "A local server inherits Kilo's environment. Give a remote one its header in your own `kilo.jsonc`.",
          ),
        },
        reads: reading("one", "opencode.json"),
      },
      hook: { ...hook, tools: { ...hook.tools, background_process: ["Bash"] } },
      ignore: weakIgnoreFile(measured, "its ignore file stops the reading and editing tools, but not the shell"),
    },
  };
}
