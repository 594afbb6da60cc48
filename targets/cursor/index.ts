import { cursor as capabilities } from "../../capabilities/cursor.ts";
import type { Target } from "../../src/emit/target.ts";
import { ALWAYS_APPLY, serversIn } from "../shapes.ts";
import { environments } from "./environment.ts";
import { guards } from "./guards.ts";

export const cursor: Target = {
  id: "cursor",
  capabilities,
  home: ".cursor",
  signs: [".cursor", ".cursorrules", ".cursorignore"],
  instructions: { file: "AGENTS.md" },
  rules: {
    folder: ".cursor/rules",
    extension: ".mdc",
    format: "lines",
    modes: ALWAYS_APPLY,
    globs: { key: "globs", style: "comma" },
  },
  skills: { folder: ".cursor/skills" },
  agents: {
    folder: ".cursor/agents",
    extension: ".md",
    readonly: { readonly: true },
    oneLineDescription: true,
    shallow: true,
  },
  mcp: serversIn(".cursor/mcp.json", {
    transports: { stdio: { type: "stdio" }, http: {}, sse: {} },
    variable: "${env:NAME}",
    oauth: { keys: { clientId: "auth.CLIENT_ID", clientSecret: "auth.CLIENT_SECRET", scopes: "auth.scopes" } },
  }),
  settings: { file: ".cursor/cli.json", format: "json", takesNativeKeys: false },
  reviews: { file: ".cursor/BUGBOT.md" },
  environments,
  legacy: [
    { kind: "instructions", file: ".cursorrules" },
    { kind: "command", folder: ".cursor/commands", extension: ".md" },
  ],
  ...guards,
};
