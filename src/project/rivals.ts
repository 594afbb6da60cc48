// moved
export { refuseConflictingInstructions as refuseRivals } from "../driver/instruction-conflict.ts";
