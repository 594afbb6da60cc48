/** Finds and rewrites the targets of Markdown links. It needs no parser, so a plain compile can afford it. */

/** Code, which is skipped, or the start of a link or a definition with its target. */
const CODE_OR_LINK =
  /^[ \t>]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t>]*\1|$(?![\s\S]))|(?<!`)(`{1,2})[^`\n][^\n]{0,500}?\2|(\]\( ?|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: )(<[^<>\n]{1,1000}>|(?:[^\s()<]|\([^\s()]{0,200}\)){1,1000})/gm;

/** Replaces each link's target by what `change` returns for it. A target that `change` does not know stays. */
export function replaceLinkTargets(text: string, change: (written: string) => string | undefined): string {
  if (!text.includes("](") && !text.includes("]: ")) return text;
  return text.replace(CODE_OR_LINK, (whole, _fence, _ticks, start?: string, written?: string) =>
    start === undefined || written === undefined ? whole : start + (change(written) ?? written),
  );
}

export function linkTargetsIn(text: string): string[] {
  const found: string[] = [];
  replaceLinkTargets(text, (written) => void found.push(written));
  return found;
}

/** The path that a relative target names, and its `#fragment`. Undefined for a URL, an anchor or a path from the root. */
export function parseLinkTarget(written: string): { path: string; fragment: string } | undefined {
  const [, path = "", fragment = ""] = /^<?([^#?>]*)([^>]*)>?$/.exec(written) ?? [];
  if (path === "" || /^(?:[a-z][\w+.-]*:|[/~$\\{])/i.test(path)) return undefined;
  const decode = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return { path: path.replace(/%(2[0589]|5[BD])/gi, decode), fragment };
}

export function printLinkTarget(path: string, fragment: string): string {
  return path.replace(/[ ()<>]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`) + fragment;
}
