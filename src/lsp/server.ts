/** The language server: diagnostics as you type, and quick fixes. */
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  CodeActionKind,
  type Connection,
  DidChangeWatchedFilesNotification,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../../package.json";
import type { Finding } from "../checks/rule.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { readBytes, statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { projectRoot } from "../source/root.ts";
import { groupBy } from "../syntax/data.ts";
import { LIMITS } from "../syntax/limits.ts";
import { actionsOf, rangeOf, toLspDiagnostic, uriOf } from "./convert.ts";
import { Session } from "./session.ts";

/** The files that could be agent configuration. Editors attach a server by language, and so send many others. */
const MAY_MATTER = /\.(?:mdc?|jsonc?|toml|ya?ml|rules)$|rules$/i;
/** How long changes must pause before the whole project is read again. */
const QUIET_MS = 150;

class Server {
  readonly #documents = new TextDocuments(TextDocument);
  readonly #sessions = new Map<string, Session>();
  readonly #timers = new Map<Session, NodeJS.Timeout>();
  /** What each session last published, by project path. */
  readonly #published = new Map<Session, Map<string, Finding[]>>();
  /** The open documents. An editor expects to get a URI back exactly as it sent it. */
  readonly #open = new Map<string, { session: Session; path: string }>();
  readonly #waiting = new Set<string>();
  #folders: string[] = [];
  #queue: Promise<void> = Promise.resolve();

  constructor(readonly connection: Connection) {}

  listen(): void {
    const { connection } = this;
    let watches = false;
    connection.onInitialize(({ workspaceFolders, rootUri, capabilities }) => {
      const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
      this.#folders = uris.filter((uri) => uri.startsWith("file:")).map((uri) => realPathOf(fileURLToPath(uri)));
      watches = capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
      const textDocumentSync = { openClose: true, change: TextDocumentSyncKind.Incremental, save: true } as const;
      return {
        serverInfo: { name: "agf", version },
        capabilities: { textDocumentSync, codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] } },
      };
    });
    connection.onInitialized(() => {
      const watchers = [{ globPattern: "**/*.{md,mdc,json,toml,yaml,yml}" }];
      if (watches)
        connection.client
          .register(DidChangeWatchedFilesNotification.type, { watchers })
          .catch((thrown) => connection.console.warn(String(thrown)));
    });
    this.#documents.onDidChangeContent(({ document }) => this.#changed(document));
    this.#documents.onDidSave(({ document }) => this.#checkSoon(this.#open.get(document.uri)?.session));
    this.#documents.onDidClose(({ document }) => {
      const { session, path = "" } = this.#open.get(document.uri) ?? {};
      session?.setText(path, undefined);
      this.#open.delete(document.uri);
      this.#checkSoon(session);
    });
    connection.onDidChangeWatchedFiles(() => {
      for (const session of this.#sessions.values()) this.#checkSoon(session);
    });
    connection.onCodeAction(async ({ textDocument: { uri }, range }) => {
      await this.#queue;
      const { session, path = "" } = this.#open.get(uri) ?? {};
      const touches = ({ at }: Finding): boolean =>
        rangeOf(at).start.line <= range.end.line && rangeOf(at).end.line >= range.start.line;
      return session
        ? (this.#published.get(session)?.get(path) ?? [])
            .filter(touches)
            .flatMap((finding) => actionsOf(finding, uri, session.root))
        : [];
    });
    this.#documents.listen(connection);
    connection.listen();
  }

  #locate(uri: string): { session: Session; path: string } {
    const written = fileURLToPath(uri);
    const file = join(realPathOf(dirname(written)), basename(written));
    let folder = dirname(file);
    while (!statOf(folder, ".")) folder = dirname(folder);
    const found = projectRoot(folder);
    // With no source and no repository, the editor's folder is the project.
    const root =
      found === folder && !statOf(folder, ".git") && !statOf(folder, SOURCE_FOLDER)
        ? (this.#folders.find((each) => file.startsWith(join(each, "/"))) ?? found)
        : found;
    const session = this.#sessions.get(root) ?? new Session(root);
    this.#sessions.set(root, session);
    return { session, path: projectPath(root, file) };
  }

  #enqueue(work: () => Promise<void>): void {
    this.#queue = this.#queue.then(work).catch((thrown) => this.connection.console.error(String(thrown)));
  }

  #changed({ uri }: TextDocument): void {
    if (!uri.startsWith("file:") || !MAY_MATTER.test(uri) || this.#waiting.has(uri)) return;
    this.#waiting.add(uri);
    this.#enqueue(async () => {
      this.#waiting.delete(uri);
      const [text, isNew] = [this.#documents.get(uri)?.getText(), !this.#open.has(uri)];
      if (text === undefined) return;
      const { session, path } = this.#open.get(uri) ?? this.#locate(uri);
      this.#open.set(uri, { session, path });
      // Editors hide a byte order mark, and keep it when they save.
      const saved = collect([], () => readBytes(join(session.root, path), path, LIMITS.specBytes).content);
      session.setText(path, text.replace(/^\ufeff/, ""), saved?.subarray(0, 3).toString() === "\ufeff");
      const findings = await session.checkOne(path);
      if (findings) this.#publish(session, path, findings);
      else if (session.mayConcern(path, isNew)) await this.#checkAll(session, path);
      else this.#publish(session, path, this.#published.get(session)?.get(path) ?? []);
    });
  }

  #checkSoon(session: Session | undefined): void {
    if (!session) return;
    clearTimeout(this.#timers.get(session));
    this.#timers.set(session, setTimeout(() => this.#enqueue(() => this.#checkAll(session)), QUIET_MS).unref());
  }

  async #checkAll(session: Session, changed?: string): Promise<void> {
    const byPath = groupBy(await session.checkAll(), ({ at }) => at.file.path);
    for (const path of new Set([changed ?? "", ...byPath.keys(), ...(this.#published.get(session)?.keys() ?? [])])) {
      if (path !== "") this.#publish(session, path, byPath.get(path) ?? []);
    }
  }

  #publish(session: Session, path: string, findings: Finding[]): void {
    const published = this.#published.get(session) ?? new Map<string, Finding[]>();
    this.#published.set(session, published);
    if (findings.length > 0) published.set(path, findings);
    else published.delete(path);
    const uri =
      [...this.#open].find(([, open]) => open.session === session && open.path === path)?.[0] ??
      uriOf(session.root, path);
    const diagnostics = findings.map((finding) => toLspDiagnostic(finding, session.root));
    void this.connection.sendDiagnostics({ uri, version: this.#documents.get(uri)?.version, diagnostics });
  }
}

export function serve(connection: Connection): void {
  new Server(connection).listen();
}
