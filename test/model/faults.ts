/** Wrappers for Node's modules that kill a command, and that notice when git fails. They import no code of agf. */

const WRITING =
  "mkdirSync writeFileSync writevSync renameSync unlinkSync rmdirSync rmSync chmodSync symlinkSync fsyncSync";

/** `kill` names the write at which the command dies: number `at` of all writes in `root`, or of the renames only. */
export const faults = { root: "", kill: undefined, killed: false, gitFailed: false };

/** After the kill every write fails, so no rollback runs, as after `kill -9`. */
export function killable(fs) {
  const wrap =
    (name) =>
    (...args) => {
      const { kill, root } = faults;
      const path = args[name === "symlinkSync" ? 1 : 0];
      if (!kill || (typeof path === "string" && !path.startsWith(root))) return fs[name](...args);
      if (!faults.killed && (!kill.onRename || name === "renameSync") && kill.at-- === 0) {
        faults.killed = true;
        if (name === "writeFileSync") fs[name](path, args[1].slice(0, args[1].length >> 1), args[2]);
        if (name === "writevSync") fs[name](path, args[1].slice(0, args[1].length >> 1));
      }
      if (faults.killed) throw Object.assign(new Error("killed"), { code: "EIO" });
      return fs[name](...args);
    };
  return { ...fs, ...Object.fromEntries(WRITING.split(" ").map((name) => [name, wrap(name)])) };
}

export function watchingGit(childProcess) {
  const spawnSync = (program, ...rest) => {
    const result = childProcess.spawnSync(program, ...rest);
    if (program === "git" && (result.error || result.status === 128)) faults.gitFailed = true;
    return result;
  };
  return { ...childProcess, spawnSync };
}

/** Stands in for `src/cli/streams.ts`, and collects what a command prints. */
export const terminal = {
  printed: "",
  isTerminal: () => false,
  canAsk: () => false,
  terminalWidth: () => 80,
  startProgress() {},
  stopProgress() {},
  write(_stream, text) {
    terminal.printed += text;
  },
};
