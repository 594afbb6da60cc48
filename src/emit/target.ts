/** The type of a target: where a tool's files go, and their formats. Both the emitters and the readers follow it. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { SpecFields } from "../ir/fields.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { Fields } from "../syntax/data.ts";
import type { Guards } from "./guards/layout.ts";

/** Reports a gap in the current item. `trait` is looked up in the registry. */
export type Lose = (trait: string, subject?: string) => void;

/** A folder with one file for each item: fields, and a Markdown body. */
export interface PageLayout {
  folder: string;
  extension: string;
  /**
   * - `yaml` (the default): YAML frontmatter.
   * - `lines`: frontmatter that the tool cuts at each line's first colon, with no quoting.
   * - `toml`: the body is the value of `bodyKey`.
   * - `none`: the body alone.
   */
  format?: "yaml" | "lines" | "toml" | "none";
  bodyKey?: string;
  /** Fields that every such file has. */
  constant?: Fields;
  /** Whether the tool leaves subfolders unread. */
  shallow?: true;
}

export interface InstructionsLayout {
  file: string;
  /** Where its text goes when it has to differ from what other tools read in `file`, which may then import it. */
  retreat?: { file: string; imported?: true };
  /** The dotted keys of its settings that list more names for instruction files. */
  alsoNamedBy?: string[];
  /** Set where people also write in the file by hand, so that agf owns only a marked block of it. */
  block?: true;
  /** For a file that the tool loads in place of another: that file's text. `required`: write it even with no other text. */
  preamble?: { text: string; required: boolean };
}

export type RuleMode = "always" | "glob" | "described" | "manual";

export interface RuleLayout extends PageLayout {
  /** The frontmatter that selects each mode that the tool has. */
  modes: Partial<Record<RuleMode, Fields>>;
  /** `rootPrefix` anchors a pattern that has no folder in it (`*.ts`, at the root only). */
  globs?: { key: string; style: "list" | "comma"; rootPrefix?: string };
  /** The mode in which a rule needs a `name`. */
  namedIn?: RuleMode;
  /** The name of the rule file that holds the instructions, where the project's name for it is taken. */
  instructionsName?: string;
  /** Settings without which the tool does not load the folder. */
  settings?: Fields;
}

export interface SkillLayout {
  /** The folder that is this tool's own. Where the registry says that it reads `.agents/skills`, that comes first. */
  folder: string;
  /** Set where each tool is told which folders to load: the folder for a copy that exactly these tools get. */
  folderFor?(ids: string[]): string;
  /** Whether it finds only `<folder>/<name>/SKILL.md`, and no skill in a deeper folder. */
  shallow?: true;
  /** A file beside `SKILL.md` that holds what the frontmatter cannot. */
  sidecar?: { path: string; keys: string[]; manual: Fields };
  /** The frontmatter that makes a skill manual-only, where that is not the key `disable-model-invocation`. */
  manual?: Fields;
  /** Set where a skill in `folder` is measured to work as a pointer to a rule: the other frontmatter of such a skill. */
  pointer?: Fields;
  /** Finds prose that the tool runs as a shell command when the user starts the skill. */
  runsProse?: RegExp;
  /** Finds prose that the tool then replaces with an argument. */
  fillsProse?: RegExp;
  /** Settings without which skills do not work fully. */
  settings?: Fields;
}

/** Turns a prompt in Claude Code's syntax into a tool's own, and back. */
export interface PromptDialect {
  write(body: string, lose: Lose): string;
  read(body: string): string;
}

export interface CommandLayout extends PageLayout {
  /** Whether `git:commit` is `git/commit`. Otherwise it is `git-commit`. */
  nested?: true;
  prompt?: PromptDialect;
}

export interface AgentLayout extends PageLayout {
  /** False where the file name is the only name. */
  named?: false;
  /** The stem of a file that takes its folder's name, as in `reviewer/agent.md`. */
  inFolder?: string;
  /** The keys without which the tool skips the file. */
  requires?: string[];
  /** The characters that a name may not have. */
  illegalInName?: RegExp;
  toolStyle?: "list" | "comma";
  /** The fields that make a subagent read-only, where no key does. */
  readonly?: Fields;
  /** For frontmatter that the registry's keys cannot give: from those keys to the tool's, and back. */
  dialect?: { write(fields: Fields, lose: Lose): Fields; read(native: Fields): Fields };
  prompt?: PromptDialect;
}

export type Transport = "stdio" | "http" | "sse" | "ws";

export interface SharedFile {
  file: string;
  format: "json" | "toml";
}

export interface OAuthLayout {
  /** The dotted key in a server's entry for each key of the source's `oauth`. */
  keys: Record<string, string>;
  /** Whether the scopes are one text with spaces, and not a list. */
  scopesAsText?: true;
  /** For a tool with no key for the callback's port: its usual redirect URI, with `PORT` for the port. */
  redirectUri?: string;
  /** Whether keys that agf does not know are written under `oauth` as they are. */
  takesOtherKeys?: true;
}

export interface McpLayout extends SharedFile {
  /** The keys down to the map of servers. */
  at: string[];
  /** The fields that mark each transport that the tool has. */
  transports: Partial<Record<Transport, Fields>>;
  /** Where a transport's address goes, if not under the registry's key for `url`. */
  urlKeys?: Partial<Record<Transport, string>>;
  /** How it spells a variable, with `NAME` for the name. Absent: it has none. */
  variable?: string;
  /** The spelling in which `NAME` may be followed by `:-default`, if that is another one. */
  variableWithDefault?: string;
  /** Whether it also expands a bare `$NAME`, which damages a literal dollar sign. */
  expandsBareDollar?: true;
  timeoutUnit?: "seconds";
  /** The characters that a server's name may not have. */
  illegalInName?: RegExp;
  /** The dotted key of its settings that lists servers to turn off, which it finds in a file for another tool's sake. */
  disabledList?: string;
  /** The dotted keys of its settings with one more list of servers that are off, and with the only ones that are on. */
  deniedList?: string;
  allowedList?: string;
  /** For a tool that limits a server's tools elsewhere in the file: what that means for one server. */
  limits?(data: Fields, server: string): { disabled: boolean; includeTools?: string[]; excludeTools?: string[] };
  oauth?: OAuthLayout;
  /** What the tool calls a server of this file, with `SERVER` for its key, if not by that key. */
  serverName?: string;
  /** An entry that starts no server. It takes the place of one with the same name in another file. */
  standIn?: Fields;
  /** For a shape that the keys above cannot give. */
  dialect?: {
    /** Takes what it handles out of the source's fields. */
    write?(server: Fields): { rest: Fields; native: Fields };
    /** Reshapes the entry, once its variables are spelled. */
    finish?(native: Fields): Fields;
    read(native: Fields): Fields;
  };
}

export interface SettingsLayout extends SharedFile {
  /** The file under `overlays/` that is merged into it, and whether that wins over the specs. */
  overlay?: { name: string; wins?: true };
  /** The key of `outputs.<target>` that is merged into it. `rename` gives each key's dotted path; null: the tool ignores it in a project. */
  config?: { key: "settings" | "config"; rename?: Record<string, string | null> };
  /** Top-level keys under which a list is a set of entries, to which the user may add. Other lists are one value. */
  sets?: string[];
  /** False where any key that the tool does not know stops it. */
  takesNativeKeys?: false;
  /** Keys that the file has whenever agf writes to it. */
  constant?: Fields;
}

export interface EnvironmentLayout {
  files: string[];
  /** Whether `setup` runs from a session-start hook, for want of a setup step. */
  setupByHook?: true;
  /** The executable file that `setup` becomes. */
  setupScript?: string;
  /** `native` holds the fields that the registry has keys for. `required` is added to a file that has any field. */
  write(
    environment: Omit<SpecFields<"environment">, "setup"> & { setup: string[] },
    native: Fields,
    lose: Lose,
  ): (SharedFile & { fields: Fields; required?: Fields; sets?: string[] })[];
}

/** An older or second place that a tool loads from. Readers take it in; no emitter writes it. */
export type LegacyPlace =
  | { kind: Extract<ItemKind, "instructions">; file: string; personal?: true }
  | ({ kind: Extract<ItemKind, "rule"> } & RuleLayout)
  | ({ kind: Extract<ItemKind, "skill"> } & SkillLayout)
  | ({ kind: Extract<ItemKind, "agent" | "command"> } & CommandLayout)
  | ({ kind: Extract<ItemKind, "mcp"> } & McpLayout);

/** The files of one surface in the registry. */
export interface SurfaceLayout {
  /** It holds the team's other settings too, so it always belongs in git. */
  settings: SharedFile;
  mcp: McpLayout;
  /** The frontmatter of a rule file that the surface loads, and that the tool itself skips. */
  ownRules: Fields;
}

export interface Target extends Guards {
  id: string;
  capabilities: Capabilities;
  /** The tool's own folder, such as `.claude`. Extra files under `overlays/<id>/` are copied there. */
  home?: string;
  /** What text puts before one of its paths, where those do not start at the project: `~/`. */
  base?: string;
  /** Set in a plugin. By kind, how the tool's prompts name the plugin's folder, if they can. */
  pluginRoot?: Partial<Record<ItemKind, string>>;
  /** Paths whose presence shows that a project uses the tool. */
  signs: string[];
  instructions?: InstructionsLayout;
  rules?: RuleLayout;
  skills?: SkillLayout;
  commands?: CommandLayout;
  agents?: AgentLayout;
  mcp?: McpLayout;
  settings?: SettingsLayout;
  /**
   * A file in the root or in a review's folder, one YAML file for all, a section of the instruction file, or a rule
   * file with the frontmatter that keeps it for reviews.
   */
  reviews?:
    | { file: string; fields?(reviews: { name: string; globs: string[]; text: string }[]): Fields }
    | { section: string }
    | { asRule: Fields };
  environments?: EnvironmentLayout;
  legacy?: LegacyPlace[];
  /** By the surface's id. */
  surfaces?: Record<string, SurfaceLayout>;
  /** What the tool keeps in a git checkout besides the outputs. */
  checkout?: {
    /** The tool's own state, which never belongs in git. */
    state: string[];
    /** The file that lists the git-ignored files that the tool copies into a new worktree. */
    worktreeInclude?: string;
  };
}
