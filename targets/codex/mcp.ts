import type { McpLayout } from "../../src/emit/target.ts";
import { asList, type Fields, isFields, type Value } from "../../src/syntax/data.ts";

const WHOLE_VARIABLE = /^\$\{(?:env:)?(\w+)\}$/;
const BEARER = /^Bearer \$\{(?:env:)?(\w+)\}$/i;

function entriesOf(value: Value | undefined): [string, string][] {
  return isFields(value) ? Object.entries(value).map(([key, item]) => [key, String(item)]) : [];
}

function unlessEmpty(entries: [string, string][]): Fields | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Codex expands nothing. It forwards a variable under its own name, as a bearer token, or as a header's whole value. */
export const forwardedVariables: NonNullable<McpLayout["dialect"]> = {
  write(server) {
    const isForwarded = ([name, value]: [string, string]): boolean => WHOLE_VARIABLE.exec(value)?.[1] === name;
    const isBearer = ([name, value]: [string, string]): boolean => /^authorization$/i.test(name) && BEARER.test(value);
    const isWhole = ([, value]: [string, string]): boolean => WHOLE_VARIABLE.test(value);
    const [env, headers] = [entriesOf(server.env), entriesOf(server.headers)];
    const forwarded = env.filter(isForwarded).map(([name]) => name);
    return {
      rest: {
        ...server,
        env: unlessEmpty(env.filter((entry) => !isForwarded(entry))),
        headers: unlessEmpty(headers.filter((entry) => !isBearer(entry) && !isWhole(entry))),
      },
      native: {
        env_vars: forwarded.length > 0 ? forwarded : undefined,
        bearer_token_env_var: headers.find(isBearer)?.[1].replace(BEARER, "$1"),
        env_http_headers: unlessEmpty(
          headers.filter(isWhole).map(([name, value]) => [name, value.replace(WHOLE_VARIABLE, "$1")]),
        ),
      },
    };
  },

  // Codex ignores `headers`, which other compilers write for `http_headers`.
  read({ env_vars, bearer_token_env_var, env_http_headers, headers: misnamed, ...native }) {
    const variable = (name: Value): string => `\${${name}}`;
    const forwarded = asList(env_vars).map((name): [string, string] => [String(name), variable(name)]);
    const headers = entriesOf(env_http_headers).map(([name, value]): [string, string] => [name, variable(value)]);
    if (bearer_token_env_var) headers.unshift(["Authorization", `Bearer ${variable(bearer_token_env_var)}`]);
    return {
      ...native,
      env: unlessEmpty([...entriesOf(native.env), ...forwarded]),
      http_headers: unlessEmpty([...entriesOf(misnamed), ...entriesOf(native.http_headers), ...headers]),
    };
  },
};
