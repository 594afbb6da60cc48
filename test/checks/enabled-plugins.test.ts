import { json, rule, settings, skillAt, skillText } from "./harness.ts";

const MARKETPLACE = {
  ".claude-plugin/marketplace.json": json({
    name: "mk",
    owner: { name: "A" },
    plugins: [{ name: "kit", source: "./kit" }],
  }),
  ...skillAt("kit/skills", skillText()),
  "kit/.mcp.json": json({ db: { command: "db" } }),
};
const enabled = (id, isOn = true) => settings({ enabledPlugins: { [id]: isOn } });
const OWN = skillAt(".claude/skills", skillText());

rule("AGF046", {
  fires: [
    [{ ...MARKETPLACE, ...OWN, ...enabled("kit@mk") }, "1 warning"],
    [
      { ...MARKETPLACE, ".mcp.json": json({ mcpServers: { db: { command: "db" } } }), ...enabled("kit@mk") },
      "1 warning",
    ],
    [{ ...OWN, ...enabled("demo@elsewhere") }, "1 warning"],
    [
      { ...MARKETPLACE, ...OWN, ".github/copilot/settings.json": json({ enabledPlugins: { "kit@mk": true } }) },
      "1 warning",
    ],
    [
      {
        ...MARKETPLACE,
        ...skillAt(".agents/skills", skillText()),
        ".codex/config.toml": '[plugins."kit@mk"]\nenabled = true\n',
      },
      "1 warning",
    ],
  ],
  quiet: [
    { ...MARKETPLACE, ...enabled("kit@mk") },
    { ...MARKETPLACE, ...OWN, ...enabled("kit@mk", false) },
    { ...MARKETPLACE, ...OWN, ...enabled("kit@elsewhere") },
    { ...MARKETPLACE, ...skillAt(".agents/skills", skillText()), ...enabled("kit@mk") },
    {
      ...MARKETPLACE,
      ...OWN,
      ...enabled("kit@mk"),
      ".claude/settings.local.json": json({ enabledPlugins: { "kit@mk": false } }),
    },
  ],
});
