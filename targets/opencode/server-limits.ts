/** OpenCode turns a server's tools off in `tools` and in `permission`, as `<server>_<tool>`. The last match wins. */
import type { McpLayout } from "../../src/emit/target.ts";
import { isFields } from "../../src/syntax/data.ts";

export const serverLimits: NonNullable<McpLayout["limits"]> = ({ tools, permission }, server) => {
  const prefix = `${server.replace(/[^\w-]/g, "_")}_`;
  const rules = [tools, permission].flatMap((map) => Object.entries(isFields(map) ? map : {}));
  let allAreOn = true;
  const named = new Map<string, boolean>();
  for (const [key, value] of rules) {
    const isOn = value !== false && value !== "deny";
    if (key.endsWith("*") && prefix.startsWith(key.slice(0, -1))) {
      allAreOn = isOn;
      named.clear();
    } else if (key.startsWith(prefix)) named.set(key.slice(prefix.length), isOn);
  }
  const [on, off] = [true, false].map((wanted) => {
    const list = [...named].flatMap(([name, isOn]) => (isOn === wanted ? name : []));
    return list.length > 0 ? list : undefined;
  });
  return { disabled: !allAreOn && !on, includeTools: allAreOn ? undefined : on, excludeTools: off };
};
