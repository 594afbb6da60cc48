/** Finds out what a source holds, and turns the user's choice from it into entries for the lock. */
import { posix, resolve } from "node:path";
import { TARGETS } from "../../targets/index.ts";
import { collect, error, Refusal } from "../ir/diagnostic.ts";
import { parseLines } from "../read/parse.ts";
import { inFolder, manifestsIn, type PagePart, pluginFormats, skillsUnder } from "../read/plugin/manifest.ts";
import { type MarketplaceEntry, marketplacesIn } from "../read/plugin/marketplace.ts";
import { pathsUnder, stepsTo, textOf } from "../read/tree.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";
import { isJunk } from "../syntax/junk.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, suggestNames } from "../syntax/words.ts";
import { type Address, defaultName, isLocal, notFetched, subfolder } from "./address.ts";
import { inSource, readingFrom, specsUnder } from "./fetch.ts";
import type { Pack } from "./lock.ts";
import { manifestPaths } from "./plugin-files.ts";
import { isSlug } from "./plugin-layer.ts";
import type { Snapshot, Snapshots } from "./snapshot.ts";
import { withVersion } from "./versions.ts";

/** Something that can be installed from a source. */
export interface Offer {
  kind: "plugin" | "skill" | "pack";
  name: string;
  description?: string;
  /** Its entry for the lock. `sha` is set if a marketplace pins it. Refuses a marketplace's entry that leads nowhere. */
  toPack(): Pack;
}

function notChosen(message: string, help: string): Refusal {
  return new Refusal(error("AGF035", wholeFile(""), message, help));
}

function textIn(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function firstOfEachName<Named extends { name: string }>(all: readonly Named[]): Named[] {
  return [...groupBy(all, ({ name }) => name).values()].flatMap((same) => same.slice(0, 1));
}

export class Contents {
  readonly #snapshot: Snapshot;
  readonly #folder: string;
  readonly #name: string;

  /** `address` may have a range, and then has the tag that was chosen for it. */
  constructor(
    snapshots: Snapshots,
    private readonly address: Address & Pick<Pack, "range">,
  ) {
    const { source, path = "" } = address;
    this.#snapshot = snapshots.open(address);
    this.#folder = path;
    this.#name = defaultName(address) || defaultName({ source: resolve(snapshots.root, source) });
    const { tree } = this.#snapshot;
    if (path !== "" && pathsUnder(tree, path).length === 0) {
      const folders = unique(tree.paths.flatMap((file) => stepsTo(file).slice(1)));
      throw notFetched(
        `\`${source}\` has no folder \`${path}\``,
        folders.length > 0 ? suggestNames(path, folders) : "Leave out the folder.",
      );
    }
  }

  #listed(entry: MarketplaceEntry): Offer {
    const { source, path, ref } = this.address;
    const { name, description, folder, remote, problem } = entry;
    const toPack = (): Pack => {
      if (problem) throw new Refusal(inSource(source, problem));
      const parts = Object.keys(entry.parts).length > 0 ? entry.parts : undefined;
      const common = { name: defaultName({ source: name }), format: "plugin", parts } as const;
      if (!remote)
        return { ...this.address, ...common, path: subfolder(folder), marketplace: { source, path, plugin: name } };
      if (isLocal(remote.url) && !isLocal(source)) {
        const message = `the marketplace says that \`${name}\` is at \`${remote.url}\`, which is a folder of your machine`;
        throw new Refusal(error("AGF036", wholeFile(""), message, "Tell the marketplace's author."));
      }
      const { url, ...version } = remote;
      return { ...common, source: url, ...version, marketplace: { source, path, ref, plugin: name } };
    };
    return { kind: "plugin", name, description, toPack };
  }

  /** A plugin needs no manifest. Its hooks or servers then tell it from a pack, whose specs are YAML. */
  #isBarePlugin(): boolean {
    const { tree } = this.#snapshot;
    const { hooks = [], mcpServers = [] } = pluginFormats(TARGETS)[0].format.parts;
    // At the top of a repository, a file of servers is more likely that project's own.
    const signs = [...hooks, ...(this.#folder === "" ? [] : mcpServers)];
    const { folder, paths } = specsUnder(tree, this.#folder);
    const isPack = folder !== this.#folder || paths.some((path) => /(?:hooks|mcps)\/[^/]+\.ya?ml$/.test(path));
    return !isPack && signs.some((name) => tree.has(inFolder(folder, name)));
  }

  /** The source itself if it is a plugin, and the entries of its marketplaces. */
  plugins(): Offer[] {
    const { tree, load } = this.#snapshot;
    const folder = this.#folder;
    return readingFrom(this.address.source, () => {
      load(manifestPaths(folder));
      const entries = firstOfEachName(
        marketplacesIn(tree, folder, TARGETS).flatMap((marketplace) => marketplace.entries),
      );
      const data = manifestsIn(tree, folder, TARGETS)[0]?.document?.data;
      const name = textIn(data?.name) ?? this.#name;
      const isListed = entries.some((entry) => entry.folder === folder || entry.name === name);
      const isPlugin = data ? !isListed : entries.length === 0 && this.#isBarePlugin();
      const toPack = (): Pack => ({ ...this.address, name: defaultName({ source: name }), format: "plugin" });
      const own: Offer[] = isPlugin ? [{ kind: "plugin", name, description: textIn(data?.description), toPack }] : [];
      return [...own, ...entries.map((entry) => this.#listed(entry))];
    });
  }

  /** A repository may hold copies of a skill for several tools. The one nearest to its top comes first. */
  #skillFiles(): PagePart[] {
    const rank = ({ path }: PagePart): number => path.split("/").length + (/(?:^|\/)\./.test(path) ? 0.5 : 0);
    return skillsUnder(this.#snapshot.tree, this.#folder)
      .filter(({ path }) => !isJunk(path))
      .sort((a, b) => rank(a) - rank(b));
  }

  #skillsAt(files: readonly PagePart[]): Offer[] {
    const { tree, load } = this.#snapshot;
    readingFrom(this.address.source, () => load(files.map(({ path }) => path)));
    const offers = files.map(({ path, name: folder }): Offer => {
      const data = collect([], () => parseLines(textOf(tree, path)).data) ?? {};
      const name = isSlug(data.name) ? data.name : folder === "." ? this.#name : defaultName({ source: folder });
      const toPack = (): Pack => ({ ...this.address, name, path: subfolder(posix.dirname(path)), format: "skill" });
      return { kind: "skill", name, description: textIn(data.description), toPack };
    });
    return firstOfEachName(offers);
  }

  skills(): Offer[] {
    return this.#skillsAt(this.#skillFiles());
  }

  /** The specs in the source format, if it has any. */
  #pack(): { offer: Offer; hasOnlySkills: boolean } | undefined {
    const { folder, paths } = specsUnder(this.#snapshot.tree, this.#folder);
    const isIn = (name: string, path: string): boolean => path.startsWith(`${inFolder(folder, name)}/`);
    const specs = paths.filter((path) => !isIn("scripts", path));
    const offer: Offer = { kind: "pack", name: this.#name, toPack: () => ({ ...this.address, name: this.#name }) };
    const isPack = specs.length > 0 || (paths.length > 0 && this.#skillFiles().length === 0);
    return isPack ? { offer, hasOnlySkills: specs.every((path) => isIn("skills", path)) } : undefined;
  }

  all(): Offer[] {
    const plugins = this.plugins();
    const pack = plugins.length === 0 ? this.#pack() : undefined;
    return [...plugins, ...(pack && !pack.hasOnlySkills ? [pack.offer] : []), ...this.skills()];
  }

  /** `*` means all of that kind. */
  named(kind: "skill" | "plugin", names: readonly string[]): Offer[] {
    const files = kind === "skill" && names.length > 0 ? this.#skillFiles() : [];
    const found = names.flatMap((name) => {
      const isNamed = (other: { name: string }): boolean => name === "*" || foldName(other.name) === foldName(name);
      // A skill's folder usually has its name, and then no other skill's file is fetched.
      const file = name === "*" ? undefined : files.find(isNamed);
      if (file) return this.#skillsAt([file]);
      const offers = kind === "skill" ? this.skills() : this.plugins();
      if (offers.some(isNamed)) return offers.filter(isNamed);
      const other = kind === "skill" ? "plugin" : "skill";
      const isOther = (kind === "skill" ? this.plugins() : this.#skillFiles()).some(isNamed);
      const near =
        offers.length > 0
          ? `${suggestNames(
              name,
              offers.map((offer) => offer.name),
            )} `
          : "";
      const help = isOther
        ? `It has a ${other} of that name. Use \`--${other} ${name}\`.`
        : `${near}\`--list\` shows all that it contains.`;
      throw notChosen(`\`${this.address.source}\` has no ${kind} \`${name}\``, help);
    });
    return firstOfEachName(found);
  }

  /** What is meant when no name is given. `pick` asks the user, if somebody can be asked. */
  async usual(pick?: (offers: Offer[]) => Promise<Offer[]>): Promise<Offer[]> {
    const plugins = this.plugins();
    const [first] = this.#skillFiles();
    const isSkill = first !== undefined && posix.dirname(first.path) === (this.#folder || ".");
    const pack = plugins.length === 0 && !isSkill ? this.#pack() : undefined;
    const offers = plugins.length > 0 ? plugins : pack && !(pack.hasOnlySkills && pick) ? [] : this.skills();
    if (pack && offers.length <= 1) return [pack.offer];
    if (offers.length === 1) return offers;
    const { source, path } = this.address;
    if (offers.length === 0) {
      const help =
        "agf looks for a marketplace, a plugin's manifest, a `SKILL.md`, and folders of specs such as `rules/`. `--path` names a subfolder.";
      throw notFetched(`there is nothing to install in \`${source}\`${path ? ` under \`${path}\`` : ""}`, help);
    }
    const kind = plugins.length > 0 ? "plugin" : "skill";
    const picked = (await pick?.(plugins.length > 0 ? this.all() : offers)) ?? [];
    if (picked.length > 0) return picked;
    const help = `Choose with \`--plugin <names>\` or \`--skill <names>\`. \`--list\` shows the names.`;
    throw notChosen(`\`${source}\` has ${countOf(offers.length, kind)}, and none was chosen`, help);
  }
}

/**
 * What an update of this pack installs: its `sha` if a marketplace pins one, and else the head of its `ref`. `asked` is
 * a ref or a range that the user has typed. For a plugin in another repository, it then replaces the marketplace's word.
 */
export function latestOf(snapshots: Snapshots, locked: Pack, asked?: string): Pack {
  const { marketplace: listing } = locked;
  const isElsewhere = listing !== undefined && listing.source !== locked.source;
  const unpinned = { ...locked, sha: undefined, files: undefined };
  const pack = isElsewhere && asked === undefined ? unpinned : withVersion(snapshots.root, unpinned, asked);
  if (!listing) return pack;
  if (isElsewhere && asked !== undefined) return { ...pack, marketplace: undefined };
  const version = isElsewhere ? { ref: listing.ref } : { ref: pack.ref, range: pack.range };
  const contents = new Contents(snapshots, { source: listing.source, path: listing.path, ...version });
  const [offer] = contents.named("plugin", [listing.plugin]) as [Offer];
  return { ...pack, path: undefined, ref: undefined, range: undefined, ...offer.toPack(), name: locked.name };
}
