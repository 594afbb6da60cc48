/** Each text that the user writes holds a mark: a word that occurs nowhere else, so that its copies can be found. */
import { hash } from "node:crypto";

const SOURCE = /^\.agnostic-ai\/(?!packs\/|\.|manifest$)/;
const TEMPORARY = /(?:^|\/)\.agf-[^/]*\.tmp/;

export const isSource = (path) => SOURCE.test(path) && !TEMPORARY.test(path);
export const isTemporary = (path) => TEMPORARY.test(path);

/** Some credentials match a known pattern, and some are known only by the place that they have. */
const SECRET_FORMS = [
  (digits) => `ghp_${digits.replace(/[a-c]/g, (letter) => letter.toUpperCase()).slice(0, 36)}`,
  (digits) => digits.slice(0, 32),
  (digits) => `horse-${digits.slice(0, 6)}`,
];

export class Marks {
  /** For each mark: its kind (`text`, `personal` or `secret`), and the file in which the user wrote it. */
  all = new Map();
  /** The user or git took these out of the source, so agf may remove their copies. */
  dropped = new Set();
  /** The user deleted these from an output, so `adopt` may remove them from the source. */
  deleted = new Set();
  /** The user committed these, so they are no longer private. */
  published = new Set();

  add(path, kind = "text", form = 0) {
    const word = `${kind}${this.all.size}x`;
    const mark = kind === "secret" ? SECRET_FORMS[form % SECRET_FORMS.length](hash("sha256", word)) : word;
    this.all.set(mark, { kind, path });
    return mark;
  }

  in(text = "") {
    return [...this.all.keys()].filter((mark) => text.includes(mark));
  }

  privateIn(text) {
    return this.in(text).filter((mark) => this.all.get(mark).kind !== "text" && !this.published.has(mark));
  }

  inSource(files) {
    // An adopted server has its name in its path.
    return this.in(
      Object.entries(files)
        .filter(([path]) => isSource(path))
        .join(),
    );
  }

  /** The marks that are in the source, or where the user wrote them. A generated copy does not count. */
  held(files) {
    const inPlace = [...this.all].filter(([mark, { path }]) => files[path]?.includes(mark)).map(([mark]) => mark);
    return [...new Set([...this.inSource(files), ...inPlace])];
  }

  /** The marks that the next command must keep. */
  toKeep(files) {
    const inSource = this.inSource(files);
    return this.held(files).filter(
      (mark) => !this.deleted.has(mark) && (inSource.includes(mark) || !this.dropped.has(mark)),
    );
  }
}
