/** Looks for programs on PATH. None is run. */
import { posix, resolve } from "node:path";
import which from "which";
import { REGISTRY } from "../../capabilities/index.ts";
import type { Build } from "../driver/mode.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { goesTo } from "../ir/source.ts";
import { lookUp } from "../syntax/data.ts";

export interface ServerCheck {
  name: string;
  command?: string;
  /** `skipped`: it has a `url`, or a variable in its command. */
  status: "found" | "missing" | "skipped";
  path?: string;
  hint?: string;
}

export interface ClientCheck {
  target: string;
  name: string;
  command: string;
  path: string | null;
  hint?: string;
}

const INSTALLERS: Record<string, string> = {
  "node npx npm": "Node.js (https://nodejs.org)",
  "uv uvx": "uv (https://docs.astral.sh/uv)",
  "bun bunx": "Bun (https://bun.sh)",
  "python python3 pip": "Python (https://www.python.org)",
  docker: "Docker (https://docs.docker.com/get-docker)",
  deno: "Deno (https://deno.com)",
  pnpm: "pnpm (https://pnpm.io)",
  pipx: "pipx (https://pipx.pypa.io)",
};
const INSTALLER_OF = Object.fromEntries(
  Object.entries(INSTALLERS).flatMap(([commands, what]) => commands.split(" ").map((command) => [command, what])),
);

export function findProgram(command: string): string | undefined {
  return which.sync(command, { nothrow: true }) ?? undefined;
}

/** Each enabled server, and AGF805 for those whose command is absent. */
export function checkServers(
  { root, source }: Build,
  targets: readonly string[],
): { servers: ServerCheck[]; findings: Diagnostic[] } {
  const findings: Diagnostic[] = [];
  const specs = source.specs.mcp.filter((spec) => targets.some((target) => goesTo(spec, target)));
  const servers = specs.map(({ name, origin, fields: { command, url, cwd } }): ServerCheck => {
    if (!command || url || /[$%]|\{\{/.test(command)) return { name, command, status: "skipped" };
    const isPath = /[/\\]/.test(command);
    const path = findProgram(isPath ? resolve(root, cwd ?? "", command) : command);
    if (path) return { name, command, status: "found", path };
    const hint = isPath
      ? "Create that file, and make it executable."
      : `Install ${lookUp(INSTALLER_OF, posix.basename(command)) ?? `\`${command}\``}, or add its folder to PATH.`;
    const message = `the command of the MCP server \`${name}\` is ${isPath ? "not an executable file" : "not on PATH"}`;
    findings.push({ code: "AGF805", severity: "info", at: origin.locate(["command"]), message, help: hint });
    return { name, command, status: "missing", hint };
  });
  return { servers, findings };
}

export function findClients(): ClientCheck[] {
  return REGISTRY.flatMap(({ id, name, cli }) => {
    if (!cli) return [];
    const path = findProgram(cli.command) ?? null;
    const hint = !path && cli.package ? `npm install -g ${cli.package}` : undefined;
    return { target: id, name, command: cli.command, path, hint };
  });
}
