import { spawnSync } from "node:child_process";
import { guardPaths } from "../../src/emit/guards/index.ts";
import { build } from "../../src/modes/index.ts";
import { positionAt } from "../../src/syntax/text.ts";
import { project, source } from "../support/project.ts";
import { SH } from "../support/system.ts";

function isSelected(item, { where }) {
  return Object.entries(where).every(([key, value]) => (item[key] ?? null) === value);
}

function addEntry(data, { at, mode, value }) {
  let holder = data;
  for (const [index, step] of at.slice(0, -1).entries()) {
    if (typeof step === "string") {
      holder[step] ??= typeof at[index + 1] === "string" ? {} : [];
      holder = holder[step];
      continue;
    }
    const keys = Object.entries(step.where).filter(([, wanted]) => wanted !== null);
    if (!holder.some((item) => isSelected(item, step))) holder.push(Object.fromEntries(keys));
    holder = holder.find((item) => isSelected(item, step));
  }
  const key = at.at(-1);
  holder[key] = mode === "item" ? [...(holder[key] ?? []), value] : mode === "key" ? value : (holder[key] ?? value);
}

/** Emits specs, of which an object stands for its YAML, and writes the whole files into the project. */
export async function emitted(targets, specs, { config = "", files = {} } = {}) {
  const texts = Object.entries(specs).map(([path, spec]) => [
    path,
    typeof spec === "string" || Buffer.isBuffer(spec) ? spec : JSON.stringify(spec, null, 1),
  ]);
  const app = project({ ...source(targets, Object.fromEntries(texts), config), ...files });
  const built = await build({ cwd: app.root });
  const places = built.targets.flatMap(guardPaths);
  const tree = {};
  for (const output of built.outputs) {
    const { path } = output;
    if (!places.some((place) => (place.endsWith("/") ? path.startsWith(place) : path === place))) continue;
    if (output.type === "entry") {
      tree[path] ??= {};
      addEntry(tree[path], output);
    } else if (output.type === "block") tree[path] = output.text;
    else tree[output.executable ? `${path}*` : path] = Buffer.from(output.content).toString();
  }
  for (const [path, content] of Object.entries(tree)) {
    app.write({ [path]: typeof content === "string" ? content : JSON.stringify(content, null, 1) });
  }
  return {
    ...app,
    built,
    files: tree,
    gaps: built.gaps.map(({ code, target, feature, subject }) =>
      [code, target, feature, subject].filter(Boolean).join(" "),
    ),
    errors: built.diagnostics
      .filter(({ severity }) => severity === "error")
      .map(({ code, at }) => `${code} line ${positionAt(at.file, at.start).line}`),
    /** Runs a generated command as a tool would. */
    run(command, payload, { cwd = "", env = {} } = {}) {
      const input = typeof payload === "string" ? payload : JSON.stringify(payload);
      const options = { cwd: app.path(cwd), env: { ...app.env, ...env }, input, encoding: "utf8" } as const;
      const { status, stdout, stderr } = spawnSync(SH, ["-c", command], options);
      return { code: status, stderr, reply: stdout.trim() === "" ? undefined : JSON.parse(stdout) };
    },
  };
}
