/** What a target's folder exports besides its layout: the places of one person's files, and a probe of the real client. */
import type { Capabilities } from "../capabilities/types.ts";
import type { AdapterLayout } from "../src/emit/guards/layout.ts";
import type { Target } from "../src/emit/target.ts";
import type { ItemKind } from "../src/ir/kinds.ts";
import type { Fields } from "../src/syntax/data.ts";

/** For the local layer. Rules, skills, commands and subagents need no entry, since each is a file of its own. */
export interface PersonalPlaces {
  /** Absent: the text becomes an always-on rule. */
  instructions?: {
    file: string;
    /** Set where the tool loads it in place of the team's file, whose text it must therefore hold too. */
    replaces?: true;
    /** The dotted key of the tool's settings that must list the file. */
    listedIn?: string;
  };
  /** The team's files of settings, hooks, servers and policies, each with a personal one that the tool also loads. */
  twins?: Record<string, string>;
  /** Other tools' personal instruction files that it may load as well. */
  reads?: string[];
}

/** For `--global`. Paths start at the home folder, and formats are the project's. What is absent has no place. */
export interface UserPlaces {
  /** For each environment variable: the paths that it moves, each with where it then lies below the variable's folder. */
  moves?: Record<string, Record<string, string>>;
  instructions?: string;
  /** A file that the tool loads in place of `instructions`, if it exists. */
  hiddenBy?: string;
  rules?: string;
  skills?: string;
  commands?: string;
  agents?: string;
  mcp?: string;
  settings?: string;
  hooks?: string;
  /** The file of `hooks.runner`. */
  runner?: string;
  /** Formats and facts that hold at user level alone. */
  only?: Pick<Target, "rules" | "mcp" | "hooks"> & { kinds?: Capabilities["kinds"] };
  /** The file of `permissions.lists`, and that of `permissions.policy`. */
  lists?: string;
  policy?: string;
  /** The other folders and files that it loads. For `hook`, only whether there is one counts. */
  reads?: Partial<Record<ItemKind, string[]>>;
}

/** What a manifest is made from. Each path starts with `./`, at the plugin's folder. */
export interface ManifestInput {
  /** The name, version, description, author and so on, under Claude Code's keys. */
  about: Fields;
  /** The folders that hold the tool's skills. */
  skills: string[];
  /** The other parts that the tool gets. */
  paths: Partial<Record<"instructions" | "rules" | "agents" | "hooks" | "mcp", string>>;
}

/** For `agf plugin build`. Paths start at the plugin's folder, and formats are the project's. What is absent has no place. */
export interface PluginPackaging {
  /** Set for a tool that would misread the others' files. Its plugin is a folder of this name, beside theirs. */
  apart?: string;
  /** The folder in the plugin for what only this tool gets. */
  folder: string;
  manifest: { file: string; write(input: ManifestInput): Fields };
  marketplace?: { file: string; write(about: Fields, plugins: Fields[]): Fields };
  /** The names that it refuses for a marketplace. */
  reservedNames?: readonly string[];
  /** The file that it always loads. Absent: a hook gives it the text, unless it has `rules`. */
  instructions?: string;
  /** How many characters of a hook's output reach the model. */
  hookTextLimit?: number;
  rules?: string;
  commands?: string;
  agents?: string;
  mcp?: string;
  /** The keys that the file of servers must have. */
  mcpConstant?: Fields;
  hooks?: string;
  /** How it starts the adapter, whose path is `FILE`. */
  launch?: AdapterLayout["launch"];
  /** How it names the plugin's folder, with `PLUGIN` for the plugin's name. In a server, `.` means that the server must be started there. */
  root: { hooks?: string; mcp: string; prompts?: Partial<Record<ItemKind, string>> };
  /** The name that it gives to a plugin's server, with `PLUGIN` and `SERVER` for the parts. */
  serverName?: string;
  /** The features that it has in a project, and ignores in a plugin. */
  ignores?: string[];
  /** Formats and facts that hold in a plugin alone. */
  only?: Pick<Target, "mcp"> & { kinds?: Capabilities["kinds"] };
  /** Set where no client has been run on the layout. */
  isUnverified?: true;
  /** How a user installs it, with `DIR`, `PLUGIN` and `MARKETPLACE` for the parts. */
  install: string;
}

/** One tool call, as the model sends it. */
export interface Call {
  name: string;
  /** Text for a tool that takes a bare patch. */
  input: Fields | string;
  /** Keys to set on the call beside the protocol's own. */
  envelope?: Fields;
}

/** The calls that each action stands for. Paths are absolute. */
export interface Tools {
  read(path: string): Call;
  shell(command: string): Call;
  write(path: string, content: string): Call;
  edit(path: string, from: string, to: string): Call;
  /** Creates several files in one call, in a client that can. */
  patch?(files: [path: string, content: string][]): Call;
  fetch?(url: string): Call;
  mcp(server: string, tool: string, input: Fields): Call;
  subagent(name: string, prompt: string): Call;
  /** Absent where the model just reads the skill's file. */
  skill?(name: string): Call;
}

/** What one session of a client is to do. */
export interface LaunchOptions {
  /** The project's real path. */
  root: string;
  /** The scripted model's address. */
  url: string;
  prompt: string;
  /** Whether `prompt` starts a command. */
  isCommand: boolean;
  /** The model to use unless the project names one. */
  model: string;
  /** False: only what the project's own rules allow may run. */
  approveAll: boolean;
  /** The MCP servers that the script calls. */
  servers?: string[];
  /** Whether a plugin is installed for the session. */
  hasPlugin?: boolean;
  /** A folder in which a client may keep what it unpacks, from one run to the next. */
  cache: string;
  /** The bound on the session. A client that would go on without a slow server is told to wait this long. */
  timeoutMs: number;
  /** The contents of the files in a folder of the project. */
  filesIn(folder: string): Buffer[];
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** Files of the scratch home folder; a mapping is written as JSON. */
  home: Record<string, string | Fields>;
  /** Set for a session that needs a terminal, and that does not end by itself. */
  interactive?: boolean;
}

/** A plugin on the disk, and a marketplace that lists it. The folders are real paths. */
export interface LocalPlugin {
  name: string;
  folder: string;
  marketplace: { name: string; folder: string };
}

/** How a client installs a plugin, and what it then calls the parts. */
export interface PluginProbe {
  /** The arguments of each command that a user runs. */
  install(plugin: LocalPlugin): string[][];
  /** The kinds that it loads from no plugin. */
  lacks: ItemKind[];
  /** The names of a command or skill, and of a server, where they differ from those in the plugin. */
  commandName?(plugin: string, name: string): string;
  serverName?(plugin: string, name: string): string;
  /** For a client that lists skills without their descriptions: how often a request lists this skill or command. */
  timesListed?(request: string, plugin: string, name: string): number;
}

/** How to run a real client against a scripted model. */
export interface ClientProbe {
  protocol: "anthropic-messages" | "openai-responses" | "openai-chat" | "gemini";
  /** Two models with the same tools. The second shows that a project's choice took effect. */
  models: [usual: string, other: string];
  launch(options: LaunchOptions): Launch;
  tools(model: string): Tools;
  /** What a user types to start a command, or a skill by hand. */
  command(name: string, args: string): string;
  /**
   * By settings file, the dotted keys with which a project hides instructions or turns items off. The probe copies the
   * project's values, so none of them may be able to name a program or an address.
   */
  switches?: Record<string, string[]>;
  /** Whether one prompt can start several of them. */
  joinsCommands?: true;
  /** Whether it goes on, or ends, while a hook that it has started is running. The session then waits for the hook. */
  detachesHooks?: true;
  /** Claude Code's events that it fires only in an interactive session. */
  interactiveEvents?: string[];
  /** Whether a refused call ends the session. */
  endsOnRefusal?: true;
  /** Whether a skill hides a command of its name, so that typing the name only asks the model for the skill. */
  skillHidesCommand?: true;
  /** A first turn, without which the client keeps tools from the model. */
  prelude?: Call[];
  /** Where starting a subagent does not wait for it: the calls that do, from the request that follows the start. */
  awaitSubagents?(request: string): Call[];
  /** The call with which a subagent has to end. */
  endSubagent?: Call;
  plugins?: PluginProbe;
}
