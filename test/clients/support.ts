import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { runSession, type Session } from "../../src/verify/session/session.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";

const folder = process.env.AGF_CLIENTS;
const isOffline = Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));
if (!folder || !isOffline) throw new Error("Real clients run only without a network: use `npm run test:clients`.");

export const CLIENTS = Object.keys(CLIENT_PROBES).filter((id) => DEFAULT_TARGETS.includes(id));
export const OTHER_CLIENTS = Object.keys(CLIENT_PROBES).filter((id) => !CLIENTS.includes(id));
export const CLIENT_FOLDER = join(folder, "node_modules/.bin");
const CLIENT_CACHE = join(folder, "unpacked");

/** Runs a real client in a project from `project()`, which becomes a git repository if it is none. */
export function runClient(id, project, session: Partial<Session> = {}) {
  if (!existsSync(join(project.root, ".git"))) project.git("init", "-q");
  const program = join(CLIENT_FOLDER, REGISTRY.find((tool) => tool.id === id).cli.command);
  const defaults = {
    clientProbe: CLIENT_PROBES[id],
    program,
    root: project.root,
    cache: CLIENT_CACHE,
    timeoutMs: 120_000,
  };
  return runSession({ ...defaults, ...session });
}
