// moved
export { simplifyVariables } from "./mcp.ts";
