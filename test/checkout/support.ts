import { project } from "../support/project.ts";

export const skill = (name, text = "Do it.") => `---\nname: ${name}\ndescription: Does ${name}.\n---\n${text}\n`;

export function commit(app) {
  app.git("add", "-A");
  app.git("commit", "-qm", "change");
  return app;
}

/** A repository in which these files and what they compile to are committed. */
export function committed(files) {
  const app = project(files);
  app.git("init", "-q", "-b", "main");
  const { code, stderr } = app.agf("compile");
  if (code !== 0) throw new Error(stderr);
  return commit(app);
}

/** `settings` are git's, such as `core.symlinks=false`. */
export function cloneOf(origin, ...settings) {
  return cloneInto(project(), origin, settings);
}

export function cloneInto(clone, origin, settings = []) {
  clone.git("clone", "-q", ...settings.flatMap((setting) => ["-c", setting]), origin.root, ".");
  // Git tries the disk while it clones, and may write its own answer.
  for (const setting of settings) clone.git("config", "--replace-all", ...setting.split("="));
  return clone;
}

export const status = (app) => app.git("status", "--porcelain", "--untracked-files=all");
export const modeInGit = (app, path) => app.git("ls-files", "--stage", "--", path).slice(0, 6);
export const codesOf = (run) => run.json().diagnostics.flatMap(({ code }) => (code.startsWith("AGF09") ? code : []));
