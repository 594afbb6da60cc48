/** Keeps the relative links of a text working where the text is copied to. */
import { posix } from "node:path";
import { WORKSPACE_LINK } from "../../capabilities/dialect.ts";
import { warning } from "../ir/diagnostic.ts";
import type { Asset, Item } from "../ir/source.ts";
import { lookUp } from "../syntax/data.ts";
import { linkTargetsIn, parseLinkTarget, printLinkTarget, replaceLinkTargets } from "../syntax/link-targets.ts";
import { wholeFile } from "../syntax/text.ts";
import type { Emission } from "./emission.ts";

/** An item's text for a file in `folder`. A link that works there already stays as it is written. */
export function rebased({ linkedPaths }: Item, text: string, folder: string, extension = ".md"): string {
  if (!linkedPaths) return text;
  return replaceLinkTargets(text, (written) => {
    const path = lookUp(linkedPaths, written);
    if (path === undefined) return undefined;
    const fragment = /[#?][^>]*/.exec(written)?.[0] ?? "";
    if (written.startsWith(WORKSPACE_LINK.prefix) && extension === WORKSPACE_LINK.extension)
      return written.endsWith(path + fragment) ? written : WORKSPACE_LINK.prefix + printLinkTarget(path, fragment);
    const link = parseLinkTarget(written);
    if (link && posix.join(folder, link.path) === path) return written;
    return printLinkTarget((posix.relative(folder, path) || ".") + (path.endsWith("/") ? "/" : ""), fragment);
  });
}

/** A skill's other files are copied byte for byte, so a link that leaves the skills folder may break in the copy. */
export function reportBrokenLinks({ diagnostics }: Emission, asset: Asset, copy: string): void {
  const [from, to] = [posix.dirname(asset.source), posix.dirname(copy)];
  if (!copy.endsWith(".md") || from === to) return;
  const skills = posix.join(from, "../".repeat(asset.path.split("/").length));
  const bytes = Buffer.from(asset.content.buffer, asset.content.byteOffset, asset.content.length);
  const broken = (bytes.includes("../") ? linkTargetsIn(bytes.toString()) : []).find((written) => {
    const { path } = parseLinkTarget(written) ?? {};
    if (!path || posix.join(from, path).startsWith("../")) return false;
    return !`${posix.join(from, path)}/`.startsWith(skills) && posix.join(from, path) !== posix.join(to, path);
  });
  if (!broken || diagnostics.some(({ code, at }) => code === "AGF213" && at.file.path === asset.source)) return;
  const message = `the link to \`${broken}\` leads somewhere else from this file's copy, \`${copy}\``;
  const help = "Write the path from the project root, with a leading `/`, or move the link into `SKILL.md`.";
  diagnostics.push(warning("AGF213", wholeFile(asset.source), message, help));
}
