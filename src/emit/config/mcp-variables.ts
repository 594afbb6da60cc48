/** `${VAR}` in an MCP server, in each tool's spelling. A variable is translated, and never expanded. */
import { has } from "../../../capabilities/support.ts";
import { lookUp } from "../../syntax/data.ts";
import { inNamedValue } from "../../syntax/secret-values.ts";
import type { Lose, Target } from "../target.ts";

const REFERENCE = /\$(\$\{[^{}]*\})|\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?\}|\$\{[^{}]*\}|\$[A-Za-z_]\w*/g;

/** An editor's own variables, and what stands in for each in a tool that lacks them. */
const EDITOR_VARIABLES: Record<string, string> = {
  workspaceFolder: ".",
  userHome: "${HOME}",
  pathSeparator: "/",
  // Nothing stands in for it. This is a reference that no tool can fill in, so it is reported as one.
  workspaceFolderBasename: "${?}",
};

/** Reduces the references that the target lacks to plain `${NAME}` or to text, where that keeps their meaning. */
export function simplifyVariables(text: string, target: Target, lose: Lose): string {
  const { capabilities } = target;
  return text.replace(REFERENCE, (written, _literal, name?: string, fallback?: string) => {
    if (name === undefined) return written;
    const standIn = has(capabilities, "mcp.workspace-folder") ? undefined : lookUp(EDITOR_VARIABLES, name);
    if (standIn === ".") lose("workspace-folder");
    if (standIn !== undefined) return standIn;
    if (fallback === undefined || has(capabilities, "mcp.variable-defaults")) return written;
    const shown = inNamedValue(name, fallback).length > 0 ? `\${${name}:-****}` : written;
    if (fallback !== "") lose(target.mcp?.variable ? "variable-defaults" : "fixed-defaults", shown);
    return target.mcp?.variable || fallback === "" ? `\${${name}}` : fallback;
  });
}

/** The text in the target's spelling, or nothing if it has a reference that the target cannot fill in here. */
export function spellVariables(text: string, target: Target, expands: boolean, lose: Lose): string | undefined {
  const { variable, expandsBareDollar } = target.mcp ?? {};
  let possible = true;
  const spelled = text.replace(REFERENCE, (written, literal?: string, name?: string, fallback?: string) => {
    if (literal !== undefined) {
      if (variable === "${NAME}") lose("literal-dollar");
      return literal;
    }
    if (!written.startsWith("${")) {
      if (expandsBareDollar) lose("literal-dollar");
      return written;
    }
    if (lookUp(EDITOR_VARIABLES, name ?? "") !== undefined) return written;
    possible &&= expands && name !== undefined;
    return variable?.replace("NAME", () => (fallback === undefined ? `${name}` : `${name}:-${fallback}`)) ?? "";
  });
  return possible ? spelled : undefined;
}
