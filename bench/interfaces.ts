/** What stays running, or runs inside another program: watch mode, the editor server, the library and the hook adapter. */
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-languageserver/node";
import type * as Library from "../src/index.ts";
import { AGF, ENV, median, printTable, timed } from "./measure.ts";
import { firstRule, isInPlace } from "./shapes.ts";

const LIBRARY = pathToFileURL(resolve("dist/index.js")).href;
const REPEATS = 9;

async function repeated(action: (index: number) => Promise<unknown>, pause = 0): Promise<number> {
  const times: number[] = [];
  for (let index = 0; index < REPEATS; index++) {
    const start = performance.now();
    await action(index);
    times.push(performance.now() - start);
    await setTimeout(pause);
  }
  return median(times);
}

async function stopped<T>(child: ChildProcess, work: () => Promise<T>): Promise<T> {
  const late = setTimeout(120_000, undefined, { ref: false }).then(() =>
    Promise.reject(new Error(`${child.spawnargs.join(" ")} is stuck`)),
  );
  try {
    return await Promise.race([work(), late]);
  } finally {
    child.kill();
  }
}

/** From saving a rule until its output has the new text. */
function timeWatch(root: string): Promise<number> {
  const child = spawn(process.execPath, [AGF, "compile", "--watch"], {
    cwd: root,
    env: ENV,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return stopped(child, async () => {
    await once(child.stdout, "data");
    await setTimeout(2000);
    return repeated(async (index) => {
      appendFileSync(join(root, firstRule(root)), `\n- Saved ${index}.\n`);
      while (
        child.exitCode === null &&
        !child.killed &&
        !readFileSync(join(root, ".cursor/rules/rule-0.mdc"), "utf8").includes(`Saved ${index}.`)
      )
        await setTimeout(2);
    }, 1000);
  });
}

/** From a change in the editor until that file's diagnostics arrive. */
function timeEditor(root: string): Promise<number> {
  const child = spawn(process.execPath, [AGF, "lsp"], { cwd: root, env: ENV, stdio: ["pipe", "pipe", "ignore"] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const [uri, text] = [
    pathToFileURL(join(root, firstRule(root))).href,
    readFileSync(join(root, firstRule(root)), "utf8"),
  ];
  const published = (wanted: number): Promise<void> =>
    new Promise((done) => {
      connection.onNotification("textDocument/publishDiagnostics", (params: { uri: string; version?: number }) => {
        if (params.uri === uri && params.version === wanted) done();
      });
    });
  connection.listen();
  return stopped(child, async () => {
    await connection.sendRequest("initialize", {
      processId: null,
      rootUri: pathToFileURL(root).href,
      capabilities: {},
    });
    await connection.sendNotification("initialized", {});
    await Promise.all([
      published(1),
      connection.sendNotification("textDocument/didOpen", {
        textDocument: { uri, languageId: "markdown", version: 1, text },
      }),
    ]);
    await setTimeout(2000);
    return repeated((index) => {
      const change = {
        textDocument: { uri, version: index + 2 },
        contentChanges: [{ text: `${text}\n<tag${index}>\n` }],
      };
      return Promise.all([published(index + 2), connection.sendNotification("textDocument/didChange", change)]);
    }, 100);
  });
}

async function timeLibrary(cwd: string): Promise<number[]> {
  const agf: typeof Library = await import(LIBRARY);
  const edit = async (index: number): Promise<unknown> => {
    appendFileSync(join(cwd, firstRule(cwd)), `\n- Applied ${index}.\n`);
    return agf.apply(await agf.plan({ cwd }));
  };
  const script = (code: string): number => timed(["--input-type=module", "-e", code], cwd);
  const imports = Array.from({ length: REPEATS }, () => script(`import ${JSON.stringify(LIBRARY)}`) - script(""));
  return [
    median(imports),
    await repeated(() => agf.load({ cwd })),
    await repeated(edit),
    await repeated(() => agf.lint({ cwd })),
  ];
}

/** What the adapter adds to an empty Node process that starts the same hook. */
function timeAdapter(root: string): number {
  const { command } = JSON.parse(readFileSync(join(root, ".gemini/settings.json"), "utf8")).hooks.BeforeTool[0]
    .hooks[0];
  const input = JSON.stringify({
    hook_event_name: "BeforeTool",
    cwd: root,
    tool_name: "run_shell_command",
    tool_input: { command: "ls" },
  });
  const time = (line: string): number => {
    const start = performance.now();
    if (spawnSync("sh", ["-c", line], { cwd: root, env: ENV, input }).status !== 0) throw new Error(`${line} failed`);
    return performance.now() - start;
  };
  return median(Array.from({ length: 41 }, () => time(command) - time('node -e "" && sh tools/guard.sh 0')));
}

export async function timeInterfaces(shapes: Record<string, () => string>): Promise<void> {
  const columns: number[][] = [];
  for (const make of Object.values(shapes)) {
    const root = make();
    timed([AGF, "compile"], root);
    columns.push([
      await timeWatch(root),
      await timeEditor(root),
      ...(await timeLibrary(root)),
      isInPlace(root) ? Number.NaN : timeAdapter(root),
    ]);
  }
  const rows = [
    "watch: save to output",
    "editor: change to diagnostics",
    "library: import, beyond Node's start",
    "library: load",
    "library: plan and apply an edit",
    "library: lint",
    "hook adapter, beyond Node's start",
  ];
  printTable("Other interfaces, in ms", [
    ["", ...Object.keys(shapes)],
    ...rows.map((row, index) => [row, ...columns.map((column) => column[index] ?? Number.NaN)]),
  ]);
}
