/** A package in the vendor-neutral Agent Plugins format, which has skills and servers only. */
import { sameKeys, unverified } from "../../capabilities/claims.ts";
import { AGENT_PLUGINS_SCHEMA } from "../../capabilities/plugins.ts";
import { serversIn } from "../shapes.ts";
import type { PluginPackaging } from "../types.ts";

const schema = (name: string) => ({ $schema: `${AGENT_PLUGINS_SCHEMA}schemas/1.0.0/${name}.schema.json` });
const bySpecification = unverified("agf follows the Agent Plugins specification");

export const packaging: PluginPackaging = {
  // Beside this manifest, Codex and GitHub Copilot stop loading a plugin's hooks, and do not say so.
  apart: "agent-plugins",
  folder: "",
  manifest: { file: "plugin.json", write: ({ about }) => ({ ...schema("plugin"), ...about }) },
  mcp: "mcp.json",
  mcpConstant: schema("mcp"),
  root: { mcp: "${PLUGIN_ROOT}" },
  only: {
    mcp: serversIn("mcp.json", {
      transports: { stdio: { type: "stdio" }, http: { type: "streamable-http" }, sse: { type: "sse" } },
      dialect: {
        read: (native) => native,
        // No variable is filled in there, and a relative path starts at the plugin.
        finish: (native) => ({ ...native, command: native.command?.toString().replace("${PLUGIN_ROOT}", ".") }),
      },
    }),
    kinds: {
      mcp: {
        support: bySpecification,
        keys: sameKeys("command args env cwd url headers"),
        traits: { http: bySpecification, sse: bySpecification },
      },
    },
  },
  install: "give DIR to a client that reads Agent Plugins",
};
