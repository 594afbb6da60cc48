import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchemas } from "../../scripts/json-schemas.ts";
import { DESCRIPTIONS } from "../../src/ir/descriptions.ts";
import { SPEC_KINDS } from "../../src/ir/kinds.ts";
import { loadSource } from "../../src/source/index.ts";
import { project, REPOSITORY } from "../support/project.ts";

const schemas = jsonSchemas();
const isValid = (name, yaml) =>
  new Ajv().validate(JSON.parse(JSON.stringify(schemas[`${name}.schema.json`])), parse(yaml));

test("the shipped schemas are those of the field tables (`npm run schemas` writes them)", async () => {
  for (const [name, schema] of Object.entries(schemas)) {
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}`);
  }
});

test("every description belongs to a key", () => {
  for (const [name, descriptions] of Object.entries(DESCRIPTIONS)) {
    for (const [path, description] of Object.entries(descriptions)) {
      const step = (schema, key) =>
        key === "*" ? (schema.items ?? schema.additionalProperties) : schema.properties[key];
      expect(path.split(".").reduce(step, schemas[`${name}.schema.json`])?.description, path).toBe(description);
    }
  }
});

test.each([
  ["config", "targets: [claude, codex]\ngitignore:\nsync: { unmanaged: [a.md] }", true],
  ["config", "version: 1\nrequires: '>=0.87.0'\nbuiltins: [handoff]\nmodels: { fast: { claude: haiku } }", true],
  ["config", "outputs: { claude: { settings: { env: { A: b } } }, codex: }", true],
  ["config", "coverage: { accept: [{ target: codex, kind: rules, reason: known }] }", true],
  ["config", "target: [claude]", false],
  ["config", "targets: [cluade]", false],
  ["config", "outputs: { cluade: {} }", false],
  ["config", "on-unsupported: loud", false],
  ["config", "gitignore: { enabled: 3 }", false],
  ["config", "lint: { instructions-words: -1 }", false],
  ["hook", "event: Stop\ncommand: [a, b]\ntimeout: 1.5\ntargets: [claude]\nx-claude: { once: true }", true],
  ["hook", "event: Stop\ncommand: a\ntimeout: soon", false],
  ["mcp", "command: db\nargs: [--port, 5432]\nenv: { DEBUG: true }", true],
  ["mcp", "type: pigeon\nurl: https://example.com", false],
  ["settings", "model: { claude: opus }\npermissions: { deny: ['Read(.env)'] }", true],
  ["settings", "permissions: { denied: [Bash] }", false],
  ["environment", "setup: npm ci", true],
  ["environment", "setup: { run: npm ci }", false],
])("the schema and the loader agree on the %s %j", async (name, yaml, valid) => {
  const path = name === "config" ? "agnostic-ai.yaml" : `.agnostic-ai/${SPEC_KINDS[name].folder}/a.yaml`;
  const { diagnostics } = await loadSource(project({ [path]: yaml }).root);
  const loads = diagnostics.every(({ severity }) => severity !== "error");
  expect({ schema: isValid(name, yaml), loader: loads }).toEqual({ schema: valid, loader: valid });
});

test("the templates of new specs are valid", () => {
  const folder = join(REPOSITORY, "templates/new");
  const names = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  const valid = names.filter((name) => isValid(name.replace(".yaml", ""), readFileSync(join(folder, name), "utf8")));
  expect(valid).toEqual(["environment.yaml", "hook.yaml", "mcp.yaml", "settings.yaml"]);
});
