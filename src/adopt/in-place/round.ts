/** The values that the steps of an adoption in place pass to each other. */
import type { Target } from "../../emit/target.ts";
import type { PlaceList } from "../../places/config.ts";
import type { NativeItem } from "../../read/item.ts";
import type { LeftAlone, Reason } from "../left-alone.ts";
import type { ToolChoice } from "../options.ts";
import type { AdoptionInput, RoundResult } from "../round.ts";
import type { SourceWrites } from "../spec-file.ts";
import type { Loaded } from "./proof.ts";

export interface InPlaceInput
  extends ToolChoice,
    Pick<AdoptionInput, "location" | "options" | "project" | "existing" | "generated" | "edits"> {
  /** The hand edits of outputs, as changes to their sources. */
  writes: SourceWrites;
}

/** What is known before the first round. No round changes it. */
export interface Surveyed extends InPlaceInput {
  /** The places that the config names already. */
  named: PlaceList;
  /** The hand-written items that are in none of them. */
  newItems: NativeItem[];
  /** The files that cannot be a source. */
  left: LeftAlone;
  makesLinks: boolean;
  /** What a tool loads now. */
  before(tool: Target): Loaded;
}

/** A source that agf gives to no tool but `targets`. */
export interface HeldBack {
  path: string;
  targets: string[];
  reason: Reason;
}

/** All that one round passes to the next. */
export interface Decisions {
  heldBack: HeldBack[];
  /** The paths to add to `sync.unmanaged`. */
  unmanaged: string[];
  /** The versions that `--prefer` replaces. Undefined until a round has looked for them. */
  replaced?: NativeItem[];
}

export interface InPlaceResult
  extends Pick<RoundResult, "build" | "disk" | "files" | "diagnostics" | "removed" | "isEmpty" | "losses" | "after"> {
  decisions: Decisions;
  /** The places that the config gains. */
  places: string[];
}
