/** Made-up projects for the benchmark. One seed gives the same texts in agf's, rulesync's and ruler's layouts. */

export type Files = Record<string, string | Uint8Array>;

export interface Counts {
  rules: number;
  skills: number;
  agents: number;
  commands: number;
  hooks: number;
  servers: number;
}

export const SIZES = {
  small: { rules: 10, skills: 6, agents: 3, commands: 3, hooks: 2, servers: 3 },
  large: { rules: 200, skills: 150, agents: 40, commands: 40, hooks: 8, servers: 12 },
  huge: { rules: 2000, skills: 1500, agents: 400, commands: 400, hooks: 20, servers: 30 },
} satisfies Record<string, Counts>;

export const TARGETS = "targets: [claude, codex, cursor, gemini, copilot]\n";

export interface Page {
  name: string;
  description: string;
  body: string;
}

/** What a project says, in no tool's layout. */
export interface Content {
  overview: string;
  rules: (Page & { glob: string })[];
  skills: (Page & { notes: string })[];
  agents: Page[];
  commands: Page[];
  hooks: { matcher: string; command: string; timeout: number }[];
  servers: Record<string, { command: string; args: string[] }>;
}

const WORDS = (
  "account basket branch bundle carrier catalog coupon customer default discount export feature filter gateway " +
  "history import label margin message network parcel payment policy price product refund report review search " +
  "shipment status stock supplier ticket total upload vendor voucher warehouse"
).split(" ");

export function contentOf(counts: Counts, seed: number): Content {
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const times = <T>(count: number, make: (index: number) => T): T[] =>
    Array.from({ length: count }, (_, index) => make(index));
  const word = (): string => WORDS[below(WORDS.length)] ?? "";
  const phrase = (): string =>
    times(6 + below(9), word)
      .join(" ")
      .replace(/^./, (first) => first.toUpperCase());
  const section = (): string =>
    `## ${phrase()}\n\n${phrase()}. ${phrase()}.\n\n${times(4, () => `- ${phrase()}, as \`${word()}()\` does.\n`).join("")}\n\`\`\`sh\nmake ${word()}\n\`\`\`\n`;
  const text = (sections: number): string => times(sections, section).join("\n");
  const page = (name: string, body: string): Page => ({
    name,
    description: `${phrase()}. Use when asked for ${name}.`,
    body,
  });
  return {
    overview: `# Store\n\n${text(3)}`,
    rules: times(counts.rules, (n) => ({ ...page(`rule-${n}`, text(2)), glob: `apps/a${n}/**` })),
    skills: times(counts.skills, (n) => ({
      ...page(`skill-${n}`, `${text(5)}\nSee [the notes](references/notes.md) and \`scripts/run.sh\`.\n`),
      notes: text(4),
    })),
    agents: times(counts.agents, (n) => page(`agent-${n}`, `You check changes.\n\n${text(2)}`)),
    commands: times(counts.commands, (n) => page(`command-${n}`, `${text(1)}\nThe task: $ARGUMENTS\n`)),
    hooks: times(counts.hooks, (n) => ({ matcher: "Bash", command: `sh tools/guard.sh ${n}`, timeout: 10 })),
    servers: Object.fromEntries(
      times(counts.servers, (n) => [`server-${n}`, { command: "node", args: [`tools/s${n}.js`] }]),
    ),
  };
}

function yaml(fields: object): string {
  return Object.entries(fields)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("");
}

export function markdown(fields: object, body: string): string {
  return `---\n${yaml(fields)}---\n\n${body}`;
}

/** The files that all layouts have alike: the project's own, and the skills under `folder`. */
export function commonFiles({ rules, skills }: Content, folder: string, more: object = {}): Files {
  const files: Files = { "tools/guard.sh": "#!/bin/sh\nexit 0\n" };
  for (const { glob } of rules) files[glob.replace("**", "main.ts")] = "export {};\n";
  for (const { name, description, body, notes } of skills) {
    files[`${folder}/skills/${name}/SKILL.md`] = markdown({ name, description, ...more }, body);
    files[`${folder}/skills/${name}/references/notes.md`] = notes;
    files[`${folder}/skills/${name}/scripts/run.sh`] = `#!/bin/sh\necho ${name}\n`;
  }
  return files;
}

export function agfFiles(content: Content): Files {
  const files = commonFiles(content, ".agnostic-ai");
  const put = (path: string, text: string): void => {
    files[`.agnostic-ai/${path}`] = text;
  };
  files["agnostic-ai.yaml"] = TARGETS;
  put("AGNOSTIC_AI.md", content.overview);
  for (const { name, description, glob, body } of content.rules)
    put(`rules/${name}.md`, markdown({ description, globs: [glob] }, body));
  for (const { body, ...fields } of content.agents) put(`agents/${fields.name}.md`, markdown(fields, body));
  for (const { name, description, body } of content.commands)
    put(`commands/${name}.md`, markdown({ description }, body));
  for (const [n, hook] of content.hooks.entries()) put(`hooks/guard-${n}.yaml`, yaml({ event: "PreToolUse", ...hook }));
  for (const [name, server] of Object.entries(content.servers)) put(`mcps/${name}.yaml`, yaml(server));
  return files;
}

/** The same texts as a team that uses Claude Code writes them by hand, with the config that makes them sources. */
export function inPlaceFiles(content: Content): Files {
  const files = commonFiles(content, ".claude");
  files["AGENTS.md"] = content.overview;
  for (const { name, glob, body } of content.rules)
    files[`.claude/rules/${name}.md`] = markdown({ paths: [glob] }, body);
  for (const { body, ...fields } of content.agents) files[`.claude/agents/${fields.name}.md`] = markdown(fields, body);
  for (const { name, description, body } of content.commands)
    files[`.claude/commands/${name}.md`] = markdown({ description }, body);
  const hooks = content.hooks.map(({ matcher, ...hook }) => ({ matcher, hooks: [{ type: "command", ...hook }] }));
  files[".claude/settings.json"] = JSON.stringify({ hooks: { PreToolUse: hooks } }, null, 2);
  files[".mcp.json"] = JSON.stringify({ mcpServers: content.servers }, null, 2);
  const folders = ["rules", "skills", "agents", "commands"].map((folder) => `.claude/${folder}`);
  files["agnostic-ai.yaml"] =
    `version: 2\n${TARGETS}${yaml({ places: ["AGENTS.md", ...folders, ".mcp.json", ".claude/settings.json"] })}`;
  return files;
}

/** `count` packages. Each has instructions, a rule and a skill, in its own source folder or as the tools' own files. */
export function packageFiles(count: number, seed: number, inPlace: boolean): Files {
  const files: Files = {};
  for (let n = 0; n < count; n++) {
    const content = contentOf({ rules: 1, skills: 1, agents: 0, commands: 0, hooks: 0, servers: 0 }, seed + n + 1);
    for (const skill of content.skills) skill.name = `package-${n}`;
    for (const [path, text] of Object.entries((inPlace ? inPlaceFiles : agfFiles)(content)))
      if (!/\.(?:json|yaml)$/.test(path)) files[`packages/p${n}/${path}`] = text;
  }
  return files;
}
