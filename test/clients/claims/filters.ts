import { expect } from "vitest";
import { SERVER_RECORDER } from "../../../src/verify/session/recorders.ts";
import { type Area, yaml } from "./area.ts";

const server = (mark, filter) => yaml({ command: "node", args: ["server.cjs", mark], ...filter });

/** Each server has the one tool `ping`. The filter lets it through on one server, and hides it on the other. */
const hides =
  (open, closed) =>
  async ({ run }) => {
    const { last } = await run({ script: [open, closed].map((mcp) => ({ mcp, tool: "ping" })) });
    expect([open, closed].filter((name) => last.includes(`${name.toUpperCase()}=`))).toEqual([open]);
  };

export const filters: Area = {
  specs: () => ({
    "mcps/listed.yaml": server("LISTED", { includeTools: ["ping"] }),
    "mcps/omitted.yaml": server("OMITTED", { includeTools: ["other"] }),
    "mcps/allowed.yaml": server("ALLOWED", { excludeTools: ["other"] }),
    "mcps/excluded.yaml": server("EXCLUDED", { excludeTools: ["ping"] }),
  }),
  files: { "server.cjs": SERVER_RECORDER },
  checks: {
    "mcp.includeTools": { native: hides("listed", "omitted") },
    "mcp.excludeTools": { native: hides("allowed", "excluded") },
  },
};
