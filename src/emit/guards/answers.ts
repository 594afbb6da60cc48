// moved
export { BLOCK, context, HALT, MESSAGE, nested, permission } from "../../../targets/shapes.ts";
