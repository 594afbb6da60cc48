// moved
export { canonical } from "../syntax/data.ts";
export { hashOfValue, ValueNode as Slot } from "./value-tree.ts";
