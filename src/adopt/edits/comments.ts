/** Finds the comments that were added by hand to generated files. */
import { toTextFile } from "../../disk/read.ts";
import { collect } from "../../ir/diagnostic.ts";
import { allSpecs } from "../../ir/source.ts";
import { canonical } from "../../plan/slot.ts";
import type { PlannedFile } from "../../plan/states.ts";
import type { NativeProject } from "../../read/project.ts";
import { groupBy } from "../../syntax/data.ts";
import type { TextFile } from "../../syntax/text.ts";
import type { PlacedComment } from "../comments.ts";
import { commentsOfEntry, commentsToCarry, placedComments, writtenComments } from "../comments.ts";
import type { Existing } from "../existing.ts";

export interface CommentEdit {
  from: string;
  to: string;
  file: TextFile;
  comments: PlacedComment[];
}

export function commentEdits(project: NativeProject, { build, plan }: Existing): CommentEdit[] {
  const specs = new Map(allSpecs(build.source).map(({ origin: { file } }) => [file.path, file]));
  const outputs = groupBy(build.outputs, ({ path }) => path);
  const editsOf = ({ path, state, lastWritten, entries = [] }: PlannedFile): CommentEdit[] => {
    const edited = entries.filter((entry) => entry.state === "edited");
    const [native] = state === "edited" || edited.length > 0 ? project.at(path) : [];
    const document = native && native.kind !== "instructions" && !native.ignored && project.document(native);
    if (!document) return [];
    const edit = (to: string | undefined, found: PlacedComment[]): CommentEdit[] => {
      const [file, comments] = [specs.get(to ?? ""), commentsToCarry([found])];
      return file && comments.length > 0 ? [{ from: path, to: file.path, file, comments }] : [];
    };
    const own = outputs.get(path) ?? [];
    if (own[0]?.type === "file") {
      const old = lastWritten && collect([], () => writtenComments(toTextFile(path, lastWritten)));
      const generated = new Set(old?.map(({ text }) => text));
      const added = placedComments(document).filter(({ text }) => !generated.has(text));
      return edit(own[0].from[0]?.path, added);
    }
    return edited.flatMap(({ at, wanted, foundAt = [] }) => {
      const output = own.find(
        (other) => other.type === "entry" && other.at[0] === at[0] && canonical(other.value) === canonical(wanted),
      );
      return edit(output?.from.at(-1)?.path, commentsOfEntry(document, foundAt));
    });
  };
  return plan.files.flatMap(editsOf);
}
