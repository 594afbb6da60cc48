/** The language server: diagnostics as you type, fixes, completion, hover, and notices in generated files. */
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type Connection,
  createConnection,
  DidChangeWatchedFilesNotification,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../../package.json";
import { couldProduce } from "../../targets/index.ts";
import type { Finding } from "../checks/rule.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { readBytes, statOf } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { projectRoot } from "../source/root.ts";
import { groupBy } from "../syntax/data.ts";
import { LIMITS } from "../syntax/limits.ts";
import type { TextFile } from "../syntax/text.ts";
import { complete, hover } from "./assist.ts";
import { actionsOf, rangeOf, toLspDiagnostic, uriOf } from "./convert.ts";
import { noticesOf, sourceLinks } from "./notices.ts";
import { hasSafeEdits, Session } from "./session.ts";

/** The files that could be agent configuration. Editors attach a server by language, and so send many others. */
const MAY_MATTER = /\.(?:mdc?|jsonc?|toml|ya?ml|rules)$|rules$/i;
/** How long changes must pause before the whole project is read again. */
const QUIET_MS = 150;
const FIX_ALL = `${CodeActionKind.SourceFixAll}.agf`;

class Server {
  readonly #documents = new TextDocuments(TextDocument);
  readonly #sessions = new Map<string, Session>();
  readonly #timers = new Map<Session, NodeJS.Timeout>();
  /** What each session last published, by project path. */
  readonly #published = new Map<Session, Map<string, Finding[]>>();
  /** The open documents. An editor expects to get a URI back exactly as it sent it. */
  readonly #open = new Map<string, { session: Session; path: string }>();
  readonly #waiting = new Set<string>();
  /** The documents whose last change waits for a check of the whole project. */
  readonly #unchecked = new Set<string>();
  #folders: string[] = [];
  #queue: Promise<unknown> = Promise.resolve();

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
        capabilities: {
          textDocumentSync,
          codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, FIX_ALL] },
          completionProvider: { triggerCharacters: [" ", "[", "|", '"'] },
          hoverProvider: true,
          documentLinkProvider: {},
        },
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
      this.#unchecked.delete(document.uri);
      // With an entry here, the next check publishes for the file, and so takes its notices away.
      const published = session && this.#published.get(session);
      published?.set(path, published.get(path) ?? []);
      this.#checkSoon(session);
    });
    connection.onDidChangeWatchedFiles(() => {
      for (const session of this.#sessions.values()) this.#checkSoon(session);
    });
    connection.onCodeAction((params) => this.#enqueue(() => this.#actions(params)));
    connection.onCompletion((params) => this.#assist(complete, params));
    connection.onHover((params) => this.#assist(hover, params));
    connection.onDocumentLinks(({ textDocument: { uri } }) =>
      this.#enqueue(async () => {
        const { session, path = "" } = this.#open.get(uri) ?? {};
        return session ? sourceLinks(session.root, this.#textFile(uri, path), session.outputsAt(path)) : [];
      }),
    );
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

  /** Runs `work` after all earlier work. The result is undefined if it fails. */
  #enqueue<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const done = this.#queue.then(work).catch((thrown) => void this.connection.console.error(String(thrown)));
    this.#queue = done;
    return done;
  }

  #textFile(uri: string, path: string): TextFile {
    return { path, text: this.#documents.get(uri)?.getText().replaceAll("\r\n", "\n") ?? "" };
  }

  async #assist<Result>(answer: (...args: Parameters<typeof hover>) => Result, params: TextDocumentPositionParams) {
    const { uri } = params.textDocument;
    await this.#queue;
    const [open, document] = [this.#open.get(uri), this.#documents.get(uri)];
    return open && document ? answer(document, params.position, open.session.subjectsOf(open.path)) : null;
  }

  async #actions({ textDocument: { uri }, range, context }: CodeActionParams): Promise<CodeAction[]> {
    const { session, path = "" } = this.#open.get(uri) ?? {};
    const document = this.#documents.get(uri);
    if (!session || !document) return [];
    const wants = (kind: string) => context.only?.some((asked) => `${kind}.`.startsWith(`${asked}.`));
    const before = document.getText();
    // The published findings may be older than the text, while a check of the whole project is still to come.
    if (this.#unchecked.has(uri) && !wants(FIX_ALL)) return [];
    if (this.#unchecked.has(uri)) await this.#checkAll(session);
    const findings = this.#published.get(session)?.get(path) ?? [];
    const touches = ({ at }: Finding): boolean =>
      rangeOf(at).start.line <= range.end.line && rangeOf(at).end.line >= range.start.line;
    const here = (wants(CodeActionKind.QuickFix) ?? true) ? findings.filter(touches) : [];
    const actions = here.flatMap((finding) => actionsOf(finding, uri, session.root));
    const isOneOfMany = here.some(hasSafeEdits) && findings.filter(hasSafeEdits).length > 1;
    const newText = wants(FIX_ALL) || isOneOfMany ? await session.fixedText(path, findings) : undefined;
    if (newText === undefined || newText === before || document.getText() !== before) return actions;
    const whole = { start: document.positionAt(0), end: document.positionAt(before.length) };
    const kind = wants(FIX_ALL) ? FIX_ALL : CodeActionKind.QuickFix;
    return [
      ...actions,
      { title: "Apply all safe fixes in this file", kind, edit: { changes: { [uri]: [{ range: whole, newText }] } } },
    ];
  }

  #changed({ uri }: TextDocument): void {
    if (!uri.startsWith("file:") || this.#waiting.has(uri)) return;
    this.#waiting.add(uri);
    this.#enqueue(async () => {
      this.#waiting.delete(uri);
      const [text, isNew] = [this.#documents.get(uri)?.getText(), !this.#open.has(uri)];
      if (text === undefined) return;
      const { session, path } = this.#open.get(uri) ?? this.#locate(uri);
      const isChecked = MAY_MATTER.test(uri);
      // A generated script or ignore file gets only its notice.
      if (!isChecked && !couldProduce(path)) return;
      this.#open.set(uri, { session, path });
      if (!isChecked) return session.isOpen ? this.#publishAgain(session, path) : this.#checkAll(session);
      // Editors hide a byte order mark, and keep it when they save.
      const saved = collect([], () => readBytes(join(session.root, path), path, LIMITS.specBytes).content);
      session.setText(path, text.replace(/^\ufeff/, ""), saved?.subarray(0, 3).toString() === "\ufeff");
      const findings = await session.checkOne(path);
      if (findings) this.#publish(session, path, findings);
      else if (!session.mayConcern(path, isNew)) this.#publishAgain(session, path);
      else if (isNew) await this.#checkAll(session);
      else {
        // On a large project that check takes longer than the time between two keystrokes.
        this.#unchecked.add(uri);
        this.#checkSoon(session);
      }
    });
  }

  #publishAgain(session: Session, path: string): void {
    this.#publish(session, path, this.#published.get(session)?.get(path) ?? []);
  }

  #checkSoon(session: Session | undefined): void {
    if (!session) return;
    clearTimeout(this.#timers.get(session));
    this.#timers.set(session, setTimeout(() => this.#enqueue(() => this.#checkAll(session)), QUIET_MS).unref());
  }

  async #checkAll(session: Session): Promise<void> {
    const byPath = groupBy(await session.checkAll(), ({ at }) => at.file.path);
    const open = [...this.#open].filter(([, each]) => each.session === session);
    for (const [uri] of open) this.#unchecked.delete(uri);
    const earlier = this.#published.get(session)?.keys() ?? [];
    for (const path of new Set([...open.map(([, each]) => each.path), ...byPath.keys(), ...earlier])) {
      if (path !== "") this.#publish(session, path, byPath.get(path) ?? []);
    }
  }

  #publish(session: Session, path: string, findings: Finding[]): void {
    const published = this.#published.get(session) ?? new Map<string, Finding[]>();
    this.#published.set(session, published);
    if (findings.length > 0) published.set(path, findings);
    else published.delete(path);
    const open = [...this.#open].find(([, each]) => each.session === session && each.path === path)?.[0];
    const uri = open ?? uriOf(session.root, path);
    const outputs = open ? session.outputsAt(path) : [];
    const notices = outputs.length > 0 ? noticesOf(session.root, this.#textFile(uri, path), outputs) : [];
    const diagnostics = [...findings.map((finding) => toLspDiagnostic(finding, session.root)), ...notices];
    void this.connection.sendDiagnostics({ uri, version: this.#documents.get(uri)?.version, diagnostics });
  }
}

export function serve(input: NodeJS.ReadableStream, output: NodeJS.WritableStream): void {
  new Server(createConnection(input, output)).listen();
}
