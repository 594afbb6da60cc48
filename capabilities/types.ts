/** The types of the registry: what a tool supports, and the evidence for it. */
import type { ItemKind } from "../src/ir/kinds.ts";
import type { Fields } from "../src/syntax/data.ts";

/** The client version that was run, or the vendor's page that says so. */
export type Evidence = { measured: string } | { docs: string };

/**
 * What a tool does with a feature. The type makes it impossible to write a claim without evidence, or a gap without
 * an explanation. `degraded` is AGF202, `unsupported` (the item is left out) AGF201, and `unverified` AGF203.
 */
export type Support =
  | { level: "native"; evidence: Evidence }
  | {
      level: "degraded" | "unsupported";
      loss: string;
      help?: string;
      evidence: Evidence;
      /** Set by a variant of a target, for code that must tell this loss from the tool's own. */
      cause?: "no-personal-file";
    }
  | { level: "unverified"; loss: string; help?: string };

/** Another tool's file or folder that this tool loads as well. */
export interface CrossRead {
  path: string;
  /** What it does when it has its own copy too: loads one of them, loads both, or nobody knows. */
  copies: "one" | "both" | "unknown";
  /** Frontmatter that makes it skip the file, and that the file's own tool ignores. */
  unless?: Fields;
  /** Set where only some of its surfaces load it, or only with a switch, so that nothing may rely on it. */
  partly?: true;
  /** The dotted key of its settings that stops it when false. agf sets that whenever it writes there for another tool. */
  offBy?: string;
  /** Set where this copy overrides the tool's own. */
  wins?: true;
}

/** A size past which the tool cuts or drops something: AGF206. */
export interface Cap {
  limit: number;
  unit: "bytes" | "characters";
  loss: string;
  /** Whether agf cuts the value itself, because the tool would drop the whole item. */
  cut?: true;
  /** For rule files: it holds for all always-on rules together too. */
  total?: true;
  /** For instruction files: it holds for each file alone, and not for a folder's file with those above it. */
  perFile?: true;
  /** The key of the tool's settings file that raises it. */
  raisedBy?: string;
  /** The key of the config's `lint` section with which a user says that they have raised it. */
  lintKey?: "codex-chain-bytes";
}

export interface KindFacts {
  support: Support;
  /** The source's fields that the tool has, each with its native key. A field that is in neither table is lost. */
  keys?: Record<string, string>;
  /** Fields that need more than a key, and traits that are no field (`rule.manual`, `mcp.sse`). These win over `keys`. */
  traits?: Record<string, Support>;
  /** Native keys that have no field in the source. One at the top level of a spec reaches this tool as it is. */
  otherKeys?: string[];
  /** Whether keys that the tool does not know are harmless, so that a spec's own may pass through. */
  toleratesKeys?: boolean;
  /** For skills, in the order in which the tool prefers them, its own folders among them. */
  reads?: CrossRead[];
  /** For commands: the names of its built-in ones, which win over a command or manual-only skill of that name. */
  reserved?: string[];
  /** By the part that they limit: `file`, `body`, `name`, `description`. */
  caps?: Record<string, Cap>;
}

export interface InstructionFacts extends KindFacts {
  /** The file names that it loads in a subfolder, once it works there. */
  nested?: string[];
  /** Set where identical files in one subfolder load once. */
  nestedCopies?: "one";
  /** Files that it loads only when its own is absent or empty. */
  fallback?: string[];
  /** Files of which it loads only the first that exists. */
  firstOf?: string[];
  /** A file name that it loads in place of its own, in any folder. */
  overriddenBy?: string;
  /** Whether it expands `@path`. `greedy`: it takes any `@word` for a path, and deletes one that is no file. */
  imports?: "files" | "greedy";
  /** How many imports deep the tool follows. */
  importDepth?: number;
}

export type HandlerType = "command" | "http" | "mcp_tool" | "prompt" | "agent";

export interface EventFacts {
  /** Values of the payload's `status` for which Claude Code would not have fired the event. */
  unlessStatus?: string[];
  /**
   * What a matcher is tested against: a tool's name, one of a fixed set of values, or other text. False: the event
   * ignores a matcher. Absent: nobody knows.
   */
  matcher?: "tool" | "text" | string[] | false;
  /** Where it differs from the tool's `handlers`. */
  handlers?: HandlerType[];
  /** Where it differs from the tool's. */
  defaultSeconds?: number;
  /** The Claude Code event that it stands for. A portable hook goes to the first event that names its own. */
  claude?: string;
  /** Set where it fires for one family of tools alone. It is then used where the general event knows too little. */
  only?: "shell" | "mcp";
  /** For an event that has no matcher of its own: the values of Claude Code's matcher that can occur. */
  values?: string[];
}

/** A trait that is named after a Claude Code event, or a type of hook, says how the tool falls short there. */
export interface HookFacts extends KindFacts {
  /**
   * The commands that its policy makes out, so that the generated hook must stop the others: each one that is not
   * behind an assignment or another program (`direct`), or only those in a line of literal words (`plain`).
   */
  policySees?: "direct" | "plain";
  /** The tool's own events, by name. */
  events: Record<string, EventFacts>;
  handlers: HandlerType[];
  timeoutUnit: "seconds" | "milliseconds";
  /** How long it waits for a hook that has no timeout. Absent: nobody knows. */
  defaultSeconds?: number;
  /** For a tool that counts in seconds, but takes a number from this one up for milliseconds. */
  millisecondsFrom?: number;
  /**
   * - `names-or-regex`: plain names joined by `|` are exact, and anything else is an unanchored regular expression.
   * - `unanchored`, `anchored`: always a regular expression.
   */
  matcherSyntax: "names-or-regex" | "unanchored" | "anchored";
  /** Each name that its tool events carry, with the Claude Code tools that it stands for. */
  tools: Record<string, string[]>;
  /** The tools that it offers to the model under another name than its events carry, each with the name in the events. */
  hookNames?: Record<string, string>;
  /** Set where a matcher is JavaScript's regular expression, so that it can say "every tool but these". */
  matcherLooksAhead?: true;
  /** How those events name a tool of an MCP server. */
  mcpTool?: string;
  /**
   * Another tool whose hooks it runs as well, and a variable that is set only when it does. `onWindows` are keys that
   * make it skip such a handler where it has no POSIX shell, and that the handler's own tool ignores.
   * `omitsRoot` says that one of its surfaces sets neither that variable nor the one for the project's root.
   */
  alsoRuns?: { target: string; variable: string; events?: string[]; onWindows?: Fields; omitsRoot?: true };
}

export type NamedKind = "skill" | "agent" | "mcp";

/** The names for which a tool drops an item. A command that is written as a skill counts as a skill. */
export interface NameRule {
  /** What a name must match, and the same in words, to follow "unless its name". */
  form?: { pattern: RegExp; words: string };
  /** The names that the tool keeps for itself. */
  reserved?: string[];
  /** Set where that holds in any letter case. */
  ignoresCase?: true;
  evidence: Evidence;
}

/** Another tool's file or folder that a surface loads, though its tool does not. */
export interface ExtraRead {
  kind: ItemKind;
  path: string;
  /** The key of the surface's settings that stops it. For a folder, that key maps paths to true or false. */
  offBy: string;
  /** Another file that the same key stops. */
  alsoStops?: string;
}

/** A second client of a tool, such as an editor beside the CLI. It reads the tool's files, but not in the same way. */
export interface Surface {
  id: string;
  name: string;
  evidence: Evidence;
  /** What the evidence does not cover. */
  caveat: string;
  /** By feature. It inherits none of the tool's claims, so a feature that is absent has not been tried. */
  claims: Record<string, Support>;
  /** The fields of a server that it has, each with its native key. */
  serverKeys: Record<string, string>;
  /** The keys of a server that it takes only from its own file. */
  ownFileKeys: string[];
  extraReads: ExtraRead[];
  /** The files and folders that the tool loads, and the surface does not. */
  skips: string[];
  /** The key of its settings that makes it tell the model of each folder's `AGENTS.md`. */
  nestedBy: string;
}

/** The keys of a plugin's manifest that name its parts. */
export type PluginPart = "skills" | "commands" | "agents" | "rules" | "hooks" | "mcpServers" | "contextFileName";

/** How a tool finds the parts of a plugin. Every path starts at the folder of the plugin or marketplace. */
export interface PluginFormat {
  /** "Claude Code plugin". */
  noun: string;
  /** The manifests of this format, the preferred one first. */
  manifests: string[];
  /** How the manifest's `$schema` must start. */
  schema?: string;
  marketplaces: string[];
  /** The variables that stand for the plugin's folder, the usual one first. */
  rootVariables: string[];
  /** The variables that stand for a folder in which the plugin may keep its data. */
  dataVariables?: string[];
  /** More text that the tool replaces, with its meaning in the source's dialect. */
  placeholders?: Record<string, string>;
  /** The parts that it has, each with the files and folders that count unless the manifest names others. */
  parts: Partial<Record<PluginPart, string[]>>;
  /** The parts whose default paths count even if the manifest names others. */
  additive?: PluginPart[];
  /** Set where commands, subagents and servers are written in the source's dialect, and not as in a project. */
  usesDialect?: true;
  /** What only this tool's plugins can hold: manifest keys, files, and folders with a final slash, each with a noun. */
  untranslated?: Record<string, string>;
  /** How a project enables a plugin: as `name@marketplace`, under the key that `plugins` names. */
  enabledBy?: {
    /** The team's file, and then any personal one, which overrides it. */
    files: string[];
    plugins: string;
    /** The keys to the folder of a marketplace. `*` stands for its name. */
    marketplaceFolder: string[];
  };
  evidence: Evidence;
}

export interface Capabilities {
  id: string;
  name: string;
  /** Where one can see that the tool lacks what its entry leaves out. */
  evidence: Evidence;
  /** Set where its own folder, such as `.github`, also holds files of the project that are not the tool's. */
  sharesFolder?: true;
  cli?: { command: string; package?: string };
  surfaces?: Surface[];
  plugin?: PluginFormat;
  /** What the tool ignores until the user trusts it, by the kinds of output that this concerns. */
  approvals?: { kinds: ItemKind[]; step: string }[];
  /** A limit on the length alone is a `Cap`. Characters that agf replaces belong to the layout. */
  names?: Partial<Record<NamedKind, NameRule>>;
  /** A kind that is absent is one that the tool does not have. */
  kinds: { instructions?: InstructionFacts; hook?: HookFacts } & {
    [Kind in Exclude<ItemKind, "instructions" | "hook">]?: KindFacts;
  };
  /** For a subagent's tool list: each of Claude Code's tools with this tool's names for it. */
  tools?: Record<string, string[]>;
  /** How that list names one tool of an MCP server, all tools of one, and all of every server. */
  mcpTools?: { one: string; server: string; all?: string };
  models?: {
    /** The names of its vendor's models, which go to no other tool unless a spec names that tool. */
    own?: RegExp;
    /** For a tool that takes names of one form only, whoever's model they are. */
    takes?: RegExp;
    aliases?: Record<string, string>;
    /** The efforts that a subagent or skill, and that the settings file, can take. Absent: any. */
    efforts?: string[];
    settingsEfforts?: string[];
  };
  /** How text refers to a subagent and to a skill; `NAME` stands for the name. */
  mentions?: { agent?: string; skill?: string };
}
