import { describe, expect, it } from "vitest";
import { entryText, hunksOf } from "../../src/plan/diff.ts";
import { withoutSecrets } from "../../src/syntax/mask.ts";
import { literalsIn } from "../../src/syntax/secrets.ts";

const KEY = "9f8e7d6c5b4a39281706f5e4d3c2b1a0";

function verdictOn(server) {
  const literals = literalsIn(server);
  return literals.some(({ likely }) => likely) ? "secret" : literals.length > 0 ? "possible" : "harmless";
}

describe("a value of a server or a hook", () => {
  it.each([
    { env: { DD_APP_KEY: KEY } },
    { env: { AZURE_DEVOPS_PAT: "opensesame" } },
    { env: { MYSQL_PASS: "hunter2" } },
    { env: { PGPASSWORD: "hunter2" } },
    { env: { ANYTHING: KEY } },
    { env: { CONN: "Server=db;User Id=sa;Password=hunter2;" } },
    { env: { DSN: "host=db password=hunter2" } },
    { env: { DATABASE_URL: "postgres://app:hunter2@db/app" } },
    { env: { SENTRY_DSN: `https://${KEY}@o1.sentry.test/2` } },
    { env: { API_KEY: "${API_KEY:-hunter2}" } },
    { env: { API_KEY: "${PREFIX}hunter2" } },
    { env: { OPENAPI_HEADERS: '{"Authorization": "Bearer hunter2"}' } },
    { headers: { Cookie: "session=hunter2" } },
    { headers: { Authorization: "Basic dXNlcjpodW50ZXI=" } },
    { url: "https://a.test/mcp?api_key=hunter2" },
    { url: `https://a.test/s/${KEY}/mcp` },
    { url: `https://\${HOST}/mcp?key=${KEY}` },
    { args: ["--key", KEY] },
    { args: ["--password=hunter2"] },
    { args: ["-p", KEY] },
    { args: [KEY] },
    { args: ["run", "-e", "DB_PASSWORD=hunter2", "image"] },
    { args: ["--header", "X-Api-Key: hunter2"] },
    { args: ["--header", "Authorization:Bearer hunter2"] },
    { args: ["--config", '{"apiKey":"hunter2"}'] },
    { args: ["jdbc:mysql://db/app?user=me&password=hunter2"] },
    { args: ["-c", "TOKEN=hunter2 server"] },
    { command: "curl -u me:hunter2 https://a.test" },
    { command: `curl -H "X-Token: hunter2" https://a.test` },
    { command: `curl https://hooks.test/services/T0/B0/${KEY}` },
    { oauth: { clientId: "a", clientSecret: "hunter2" } },
    { env: { DATABASE_URL: "postgres://app:hun/ter@db/app" } },
    { env: { NODE_OPTIONS: "--token swordfish" } },
    { env: ["DB_PASS=swordfish"] },
    { args: ["/password:swordfish"] },
    { config: { connectionString: "Server=db;Password=swordfish" } },
  ])("is a secret: %j", (server) => expect(verdictOn(server)).toBe("secret"));

  it.each([
    { env: { UNLOCK: "swordfish" } },
    { env: { UNLOCK: "correct horse battery" } },
    { env: { UNLOCK: 48151623 } },
    { env: { PROJECT_KEY: "PLATFORM" } },
    { env: { WORKSPACE_ID: KEY } },
    { headers: { "X-Tenant": "hunter2" } },
    { url: "https://a.test/mcp?t=hunter2" },
    { args: ["-p", "hunter2"] },
    { args: ["--login", "Hunter2!"] },
    { command: "mysql -uroot -phunter2" },
    { command: "mysql -pswordfish" },
    { command: "sshpass -p tiger ssh host" },
    { env: { UNLOCK: "tiger" } },
    { env: { API_TOKEN: "12345" } },
    { env: { DB_PASSWORD: "/xK9pq+abc" } },
    { env: { DB_PASSWORD: "Example2024!" } },
    { env: { PASSWORD_DATABASE: "swordfish" } },
    { env: { DATABASE_URL: "app:hunter2@db/app" } },
    { headers: [{ name: "X-Key", value: "swordfish" }] },
    { url: "https://abc9x8y7z6w5v4u3.hooks.test" },
    { args: ["-y", "db-server", "admin", "swordfish"] },
    { args: ["db.js", "hunter2"] },
    { args: ["--pw", "tiger"] },
    { args: ["--password", "-abc123"] },
    { args: ["scott/tiger@db:1521/app"] },
    { args: ["--dsn", "app:swordfish@tcp(db)/app"] },
    { settings: { key: "swordfish9" } },
    { permissions: { allow: ["Bash(PGPASSWORD=hunter2 psql:*)"] } },
  ])("could be one: %j", (server) => expect(verdictOn(server)).toBe("possible"));

  it.each([
    { env: { TOKEN: "${TOKEN}", A: "$A", B: "${env:B}", C: "{env:C}", D: "${D:-}", E: "op://vault/item/key" } },
    { env: { NODE_ENV: "production", LOG_LEVEL: "debug", PORT: 5432, DEBUG: "true", AWS_REGION: "us-east-1" } },
    { env: { MAX_TOKENS: "100000", DATA: "./data", KEY_FILE: "~/.keys/a.json", API: "https://api.test/v1" } },
    { env: { API_KEY: "your-api-key", TOKEN: "<token>", PATH: "${HOME}/bin:/usr/bin", NODE_OPTIONS: "--no-warnings" } },
    { headers: { Authorization: "Bearer ${TOKEN}", "Content-Type": "application/json", "X-Team": "blue" } },
    { url: "https://mcp.a.test/v1/sse?read_only=true&features=database,docs" },
    { args: ["-y", "@modelcontextprotocol/server-filesystem@2025.8.21", "/srv/data", "--port", "8080"] },
    { args: ["run", "-i", "--rm", "-p", "8080:80", "-e", "GITHUB_TOKEN", `ghcr.io/a/b@sha256:${KEY}${KEY}`] },
    { args: ["--from", `git+https://github.com/a/b@${KEY}`, "-p", "@acme/tool", "--auth", "oauth", "-t", "stdio"] },
    { args: ["--use-token", "server.js", "--model=gpt-4o", "--context", "ide-assistant", "--caps=vision,pdf"] },
    { command: 'mkdir -p logs && CI=true npx prettier --write "$FILE" || echo "Formatting failed: check it"' },
    { command: `jq -r '.tool_input.file_path' | xargs "$CLAUDE_PROJECT_DIR"/.claude/hooks/check.sh` },
    { env: { PYTHONIOENCODING: "utf-8", BROWSER: "chromium", MAX_RESULTS: "100000", REQUIRE_TOKEN: "no" } },
    { args: ["--from", "git+https://a.test/b", "serena", "start-mcp-server", "--browser", "chromium"] },
    { args: ["--directory", "tools", "run", "weather", "server", "npm:pkg@latest/cli"] },
    { command: "mkdir -p coverage; pytest -k integration || notify-send -u critical Failed" },
    { command: "echo 'WARNING: do not edit this file'" },
    { permissions: { allow: ["Bash(gh auth token:*)", "Bash(STAGE=preview npm run build)"] } },
    { env_http_headers: { "X-Token": "MY_TOKEN" }, bearer_token_env_var: "MY_TOKEN" },
  ])("is harmless: %j", (server) => expect(literalsIn(server)).toEqual([]));
});

describe("masking", () => {
  it.each([
    '{"a":{"env":{"A":"${A}","X":"swordfish"},"command":"kept"}}',
    '{\r\n "headers": {\r\n  "X": "swordfish"\r\n },\r\n "command": "kept"\r\n}',
    '{"command": "kept", "env": {"X": "swordfish" "Y',
    '{"command": "kept", "args": [\n "--key",\n "swordfish"\n]}',
    '{"url": "https://kept.test/?t=swordfish"}',
    '{"command": "kept -H \\"X-Tenant: swordfish\\""}',
    '[s.env]\nX = "swordfish"\n[t]\nname = "kept"',
    'env = { X = "swordfish" }\nname = "kept"',
    'env.X = "swordfish"\nname = "kept"',
    "env:\n  X: swordfish\nname: kept\n",
    "env:\n  X: it,swordfish\nname: kept\n",
    "env:\n  X: |\n    swordfish\nname: kept\n",
    "env: X=swordfish\nname: kept\n",
    "env: {X: swordfish}\nname: kept\n",
    "args:\n- --key\n- swordfish\nname: kept\n",
    '{"command": "kept", "args": ["db.js", "swordfish"]}',
    '{"allow": ["Bash(curl -u me:swordfish kept)"]}',
    "env:\n  DB_PASS:\n    swordfish\nname: kept\n",
    "Text is kept. export DB_PASS=swordfish",
  ])("hides the value and keeps the rest in place: %j", (text) => {
    const masked = withoutSecrets(text);
    expect(masked).not.toMatch(/sword|fish/);
    expect([masked.length, masked.indexOf("kept")]).toEqual([text.length, text.indexOf("kept")]);
  });

  it.each([
    "allowed-tools: Bash(python:*|curl:*) Read\n",
    "Pass the token: it comes from `$TOKEN`.\n",
    "Secrets: Never commit them.",
    "const token = await getToken();",
    "password: string;",
    "Pass `--token <value>`.",
    "First pass: 3 files",
  ])("leaves %j as it is", (text) => expect(withoutSecrets(text)).toBe(text));

  it.each(["token=", "url=", "env: {", "args: ["])("hides a value that lies below thousands of %j", (piece) => {
    const text = `${piece.repeat(5000)}swordfish`;
    const masked = withoutSecrets(text);
    expect([masked.length, masked.includes("sword")]).toEqual([text.length, false]);
  });

  it("lists a line whose secret has changed", () => {
    const [from, to] = ["swordfish", "starlight"].map((value) => entryText(["env", "X"], value));
    expect(hunksOf(from, to, 0)).toEqual(["@@ -3,1 +3,1 @@", '-    "X": "*********"', '+    "X": "*********"']);
  });
});

it.each([
  ["a variable", (text) => ({ env: { A: text } })],
  ["a command", (command) => ({ command })],
])("takes a value below thousands of names in %s for a possible credential", (_, serverWith) => {
  const found = literalsIn(serverWith(`${"a=".repeat(5000)}swordfish`));
  expect(found).toEqual([expect.objectContaining({ text: expect.stringMatching(/swordfish$/), likely: false })]);
});
