import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { DEFAULT_TARGETS } from "../../../capabilities/ids.ts";
import { targetsNamed } from "../../../targets/index.ts";
import { isConfined, typedPath } from "../../disk/paths.ts";
import { statOf } from "../../disk/read.ts";
import type { TargetFlag } from "../../driver/target-flag.ts";
import { parseTargets } from "../../driver/target-flag.ts";
import { contextOf, openToolFiles } from "../../explain/context.ts";
import { contextText } from "../../report/explanation.ts";
import { checkConfig, readConfig } from "../../source/config.ts";
import { SourceFiles } from "../../source/files.ts";
import { findRoot, projectRoot } from "../../source/root.ts";
import { type Command, UsageError } from "../command.ts";
import { TARGET_FLAG } from "../options.ts";

export default {
  args: "[path]",
  summary: "Show what a tool loads when a session starts, or for one file",
  options: [[TARGET_FLAG, "The tools to show, separated by commas (default: the enabled ones)"]],
  examples: [
    ["agf context -t claude", "Show what Claude Code loads when a session starts"],
    ["agf context src/api/orders.ts -t copilot", "Also show what Copilot loads for this file"],
  ],
  emptyJson: { contexts: [] },
  async run({ cwd, args: [given], flags, colors }) {
    const here = realpathSync.native(cwd);
    const sourceRoot = findRoot(here);
    const root = projectRoot(here);
    const named = parseTargets(flags.target);
    const enabled = sourceRoot ? checkConfig(readConfig(new SourceFiles(sourceRoot)), []).targets : DEFAULT_TARGETS;
    const path = (given && typedPath(root, here, given)) || undefined;
    if (path && !isConfined(root, resolve(root, path))) {
      throw new UsageError(
        `\`${given}\` is not in the project`,
        "Give a path inside the project. The path does not have to exist.",
      );
    }
    // A folder stands for any file directly in it.
    const file = path && statOf(root, path)?.isDirectory() ? `${path}/*` : path;

    const project = openToolFiles(root, file ? [file] : []);
    const shown = targetsNamed(named.length > 0 ? named : enabled).map((target) => ({
      target,
      context: contextOf(project, target, file),
    }));
    const isEmpty = shown.every(({ context }) => context.parts.length === 0);
    return {
      text: shown.map(({ target, context }) => contextText(context, target.capabilities.name, path, colors)).join("\n"),
      hint: isEmpty && sourceRoot ? "This shows the files on disk. `agf compile` writes them." : undefined,
      json: { path, contexts: shown.map(({ context }) => context) },
      diagnostics: [...project.problems.values()].map((problem) => ({ ...problem, severity: "warning" })),
    };
  },
} satisfies Command<{ target?: TargetFlag }>;
