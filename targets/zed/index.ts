/** Where Zed keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Target } from "../../src/emit/target.ts";
import { serversIn } from "../shapes.ts";
import type { UserPlaces } from "../types.ts";

const file = ".zed/settings.json";

export const target = (capabilities: Capabilities): Target => ({
  id: "zed",
  capabilities,
  // `.zed` holds the editor's settings, and is no sign that anybody uses its agent.
  signs: [".rules"],
  instructions: { file: "AGENTS.md", retreat: { file: ".rules" } },
  skills: { folder: ".agents/skills", shallow: true },
  mcp: serversIn(file, {
    at: ["context_servers"],
    transports: { stdio: {}, http: {} },
    timeoutUnit: "seconds",
    // Releases before June 2026 reject a local server that has no `args`.
    dialect: {
      finish: (server) => (server.command === undefined ? server : { ...server, args: server.args ?? [] }),
      read: ({ args, ...server }) => (Array.isArray(args) && args.length === 0 ? server : { ...server, args }),
    },
  }),
  settings: { file, format: "json", overlay: { name: "zed.settings.json" }, sets: ["private_files"] },
  permissions: {
    lists: {
      file,
      at: { deny: ["private_files"] },
      spelling: { read: "GLOB" },
      replaces: ["**/.env*", "**/*.pem", "**/*.key", "**/*.cert", "**/*.crt", "**/secrets.yml"],
    },
  },
});

export function user(): UserPlaces {
  const file = ".config/zed/settings.json";
  return {
    instructions: ".config/zed/AGENTS.md",
    skills: ".agents/skills",
    mcp: file,
    settings: file,
    lists: file,
    reads: { skill: [".agents/skills"] },
  };
}
