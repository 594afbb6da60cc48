/** Each tool's places for one person's files: in a project, and in the home folder. A plain compile does not load this. */
import { TARGET_IDS } from "../capabilities/ids.ts";
import { PERSONAL_PLACES, USER_PLACES } from "./layouts.generated.ts";
import type { PersonalPlaces, UserPlaces } from "./types.ts";

export const USERS: Record<string, { personal?: PersonalPlaces; user?: UserPlaces }> = Object.fromEntries(
  TARGET_IDS.map((id) => [id, { personal: PERSONAL_PLACES[id]?.(), user: USER_PLACES[id]?.() }]),
);
