/** `agf add` and `agf packs add`: from the source that the user has typed to the packs that they mean. */
import { requireRoot } from "../modes/project.ts";
import { parseAddress, subfolder } from "../packs/address.ts";
import { Contents, type Offer } from "../packs/contents.ts";
import { Snapshots } from "../packs/snapshot.ts";
import { refNames, withVersion } from "../packs/versions.ts";
import { formatOffers } from "../report/packs.ts";
import { printable } from "../report/terminal.ts";
import { findRoot } from "../source/root.ts";
import { unique } from "../syntax/data.ts";
import { suggestNames } from "../syntax/words.ts";
import { type Invocation, UsageError } from "./command.ts";
import { changePacks, listed, type ReviewFlags } from "./pack-change.ts";
import { ask, canAsk, isTerminal, terminalWidth, write } from "./streams.ts";

export interface AddFlags extends ReviewFlags {
  name?: string | number;
  path?: string | number;
  skill?: string | string[];
  plugin?: string | string[];
  list?: boolean;
  fromLock?: boolean;
}

export const CHOICE_OPTIONS: [flag: string, description: string][] = [
  ["--skill <names>", "The skills to add, separated by commas ('*' adds all)"],
  ["--plugin <names>", "Add these plugins of a marketplace"],
  ["--list", "List the plugins and skills in the repository or folder, and add nothing"],
  ["--path <folder>", "Look only in this subfolder"],
  ["--name <name>", "Install the pack under this name (default: its own name)"],
  ["--from-lock", "Turn the skills of `skills-lock.json` and `apm.lock.yaml` into packs"],
];

/** Asks until each word of the answer is a number or a name of the list. An empty answer chooses nothing. */
async function pick(offers: Offer[]): Promise<Offer[]> {
  write("stdout", formatOffers(offers, terminalWidth(), true));
  for (;;) {
    const words = (await ask("Which ones? Type numbers or names:")).split(/[\s,]+/).filter(Boolean);
    const chosen = words.map((word) => offers.find(({ name }) => name === word) ?? offers[Number(word) - 1]);
    if (chosen.every((offer) => offer !== undefined)) return unique(chosen);
    const unknown = `${words[chosen.indexOf(undefined)]}`;
    write(
      "stderr",
      printable(
        `\`${unknown}\` is not in the list. ${suggestNames(
          unknown,
          offers.map(({ name }) => name),
        )}\n`,
      ),
    );
  }
}

export async function addPacks(invocation: Invocation<AddFlags>): ReturnType<typeof changePacks> {
  const {
    args: [typed, ...others],
    flags,
    cwd,
  } = invocation;
  if (flags.fromLock) return (await import("./pack-takeover.ts")).addFromLock(invocation);
  if (!typed || others.length > 0)
    throw new UsageError(
      "`add` takes one source, such as `owner/repo`",
      "Choose from it with `--skill a,b` or `--plugin name`.",
    );
  const root = flags.list ? (findRoot(cwd) ?? cwd) : requireRoot(cwd);
  const written = parseAddress(root, cwd, typed, (source) => refNames(root, source));
  const path = subfolder(written.path, flags.path?.toString());
  const [skills, plugins] = [listed(flags.skill), listed(flags.plugin)];
  // A repository that releases several things puts a name before each version.
  const { name: _, ...address } = withVersion(root, { ...written, path, name: plugins[0] ?? skills[0] ?? "" });
  const snapshots = new Snapshots(root);
  try {
    const contents = new Contents(snapshots, address);
    if (flags.list) {
      const offers = contents.all();
      const hint =
        offers.length > 0 ? "Choose with `--plugin <names>` or `--skill <names>`." : "It contains nothing to install.";
      return {
        text: formatOffers(offers, isTerminal("stdout") ? terminalWidth() : 160),
        json: { packs: [], offers },
        hint,
      };
    }
    const named = [...contents.named("plugin", plugins), ...contents.named("skill", skills)];
    const offers = named.length > 0 ? named : await contents.usual(!flags.json && canAsk() ? pick : undefined);
    if (flags.name !== undefined && offers.length > 1)
      throw new UsageError("`--name` names one pack, and several were chosen", "Add them one by one.");
    const packs = offers
      .map((offer) => offer.toPack())
      .map((pack) => ({ ...pack, name: flags.name?.toString() ?? pack.name }));
    return await changePacks(invocation, { action: "add", packs }, snapshots);
  } finally {
    snapshots.close();
  }
}
