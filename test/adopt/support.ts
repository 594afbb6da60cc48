import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { applyAdoption, planAdoption } from "../../src/adopt/index.ts";
import { projectLocation } from "../../src/adopt/location.ts";
import { compile } from "../../src/modes/index.ts";
import { loadsFor, loadsOf } from "../../src/read/loads.ts";
import { NativeProject } from "../../src/read/project.ts";
import { openTree } from "../../src/read/tree.ts";
import { TARGETS, targetsNamed } from "../../targets/index.ts";

export const plan = (p, options = {}) => planAdoption(projectLocation(p.root), { move: true, ...options });

export const errorsOf = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ code, at }) => `${code} ${at.file.path}`);

/** Adopts with `--move`, and checks what must always follow: no drift, and nothing more to adopt. */
export async function adopt(p, options = {}) {
  const location = projectLocation(p.root);
  const adoption = await planAdoption(location, { move: true, ...options });
  expect(adoption.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([]);
  applyAdoption(location, adoption);
  const { files } = await compile({ cwd: p.root, dryRun: true });
  expect(files.filter(({ state }) => state !== "current" && state !== "unmanaged").map(({ path }) => path)).toEqual([]);
  expect((await plan(p, { move: options.move ?? true })).changes.map(({ path }) => path)).toEqual([]);
  return adoption;
}

export const adoptInPlace = (p, options = {}) => adopt(p, { move: false, ...options });

/** The specs of a project's source, by their paths in it. */
export function specsOf(p) {
  const entries = Object.entries<string>(p.tree()).filter(([path]) => /^\.agnostic-ai\/(?!\.|manifest)/.test(path));
  return Object.fromEntries(entries.map(([path, text]) => [path.slice(".agnostic-ai/".length), text]));
}

/** A tool finds a file whether or not git ignores it. */
export function toolFiles(root) {
  const tree = openTree(
    root,
    readdirSync(root).filter((name) => name !== ".git"),
  );
  return new NativeProject(tree, TARGETS);
}

export const loads = (root, id) => loadsOf(toolFiles(root), targetsNamed([id])[0]);

/** The lines of text that a tool has in context, at the start or for a path. */
export function context(p, id, path?) {
  const texts = loadsFor(loads(p.root, id), path).filter(({ item }) => ["instructions", "rule"].includes(item.kind));
  return texts.flatMap(({ item }) => item.document.body.split("\n")).filter((line) => /^[^@\s]/.test(line));
}

export const page = (header, body = "Do it.\n") => `---\n${header}\n---\n\n${body}`;
export const json = (data) => `${JSON.stringify(data, null, 2)}\n`;
export const hooks = (event, command, matcher?) => ({ [event]: [{ matcher, hooks: [{ type: "command", command }] }] });
