import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename, dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { project, source } from "../support/project.ts";

export const rule = (text) => `---\nglobs: "**/*.ts"\n---\n${text}\n`;

export function repository(files) {
  const pack = project();
  pack.git("init", "-q", "-b", "main");
  const commit = (more) => {
    pack.write(more).git("add", "-A");
    pack.git("commit", "-qm", "change");
    return pack.git("rev-parse", "HEAD").trim();
  };
  return { ...pack, commit, first: commit(files), url: pathToFileURL(pack.root).href };
}

export function consumer(specs = {}) {
  const app = project(source(["claude"], specs));
  app.git("init", "-q", "-b", "main");
  const ok = (...args) => {
    const run = app.agf(...args);
    expect(run.code, run.stderr).toBe(0);
    return run;
  };
  /** The codes of a run that must fail and change nothing. */
  const refused = (...args) => {
    const before = app.tree();
    const run = app.agf(...args, "--json");
    expect([run.code, app.tree()]).toEqual([1, before]);
    return run.json().diagnostics.flatMap(({ code, severity }) => (severity === "error" ? code : []));
  };
  return { ...app, ok, refused, locked: () => parse(app.read("agnostic.packs.lock")).packs };
}

const SERVER = `
const server = require("node:net").createServer({ pauseOnConnect: true }, (socket) => {
  const args = ["daemon", "--inetd", "--export-all", "--log-destination=none", "--base-path=" + process.argv[1]];
  require("node:child_process").spawn("git", args, { stdio: [socket, socket, "ignore"] }).on("exit", () => socket.destroy());
});
server.listen(0, "127.0.0.1", () => process.stdout.write(String(server.address().port)));`;

/** Serves a repository on the loopback interface. It is a process of its own, since a run of the CLI blocks this one. */
export async function served({ root, env }) {
  const server = spawn(process.execPath, ["-e", SERVER, dirname(root)], { env });
  onTestFinished(() => void server.kill());
  const [port] = await once(server.stdout, "data");
  const stop = () => server.kill() && once(server, "exit");
  return { url: `git://127.0.0.1:${port}/${basename(root)}`, stop };
}
