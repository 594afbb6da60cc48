/** What builds, package managers, editors, merges and operating systems leave in folders. */
import { posix } from "node:path";

const NAMES = [
  // Version control, and what a merge or a patch leaves.
  /\.git|\.hg|\.svn|.+\.(?:orig|rej)|.+_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.\w+/,
  // Operating systems.
  /\.DS_Store|\._.+|__MACOSX|[Tt]humbs\.db|[Dd]esktop\.ini|.+:Zone\.Identifier|\.(?:nfs|fuse_hidden)[\da-f]{8,}/,
  // Editors: lock, swap and backup files.
  /\.#.*|#.+#|.*~|\..*\.sw[a-p]|.+\.(?:swp|swo|bak|kate-swp)|~\$.+|\.~lock\..+|\.ipynb_checkpoints/,
  // Installed packages and caches.
  /node_modules|bower_components|site-packages|\.venv|\.[tn]ox|.+\.egg-info/,
  /__pycache__|.+\.py[co]|\.(?:pytest|mypy|ruff)_cache|\.eslintcache|.+\.tsbuildinfo/,
  /\.coverage|\.nyc_output|\.hypothesis|\.gradle|\.terraform|\.turbo|\.parcel-cache|(?:p?npm-debug|yarn-error)\.log/,
];
const JUNK = new RegExp(`^(?:${NAMES.map(({ source }) => source).join("|")})$`);

/** Junk that is not even listed. A pack's hash covers all other files, so a change here would break stored locks. */
export const NEVER_LISTED = /^(?:\.git|\.DS_Store|Thumbs\.db|desktop\.ini|\.#.*|.*~|\..*\.sw[a-p])$/;

/** Junk that people also keep on purpose: vendored packages, and samples such as `nginx.conf.orig`. */
export const MAY_BE_NEEDED = /^(?:node_modules|bower_components|site-packages|.+\.(?:orig|rej|bak))$/;

/** Whether a file or folder is junk, or lies in a junk folder. `path` is a name, or has forward slashes. */
export function isJunk(path: string): boolean {
  return path.split("/").some((name) => JUNK.test(name));
}

/** Whether a file of this name shows that its folder is a virtual environment or a cache, whatever the folder's name. */
export function marksJunkFolder(name: string): boolean {
  return name === "pyvenv.cfg" || name === "CACHEDIR.TAG";
}

/** Drops the junk, and the paths in a folder that one of the files marks as junk. */
export function withoutJunk(paths: readonly string[]): string[] {
  const marked = paths.filter((path) => marksJunkFolder(posix.basename(path))).map((path) => `${posix.dirname(path)}/`);
  return paths.filter((path) => !isJunk(path) && !marked.some((folder) => path.startsWith(folder)));
}
