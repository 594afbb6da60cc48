/** Splits shell code into statements, in one pass. Nothing is run, and only braces are expanded. */
import { type Dialect, POSIX, type Token } from "./dialects.ts";

/**
 * Limits the text that is read a second time or newly built: nested code, wrapped commands and expanded braces.
 * The limit grows with the length of the code, so the time to read any code is linear.
 */
export class Budget {
  /** In characters. */
  private left: number;
  /** Where the first line starts that was not read in full. */
  unreadLine: number | undefined;

  constructor(code: string) {
    this.left = 100_000 + 16 * code.length;
  }

  /** Whether that many more characters may be read, for the line that starts at `line`. */
  spend(characters: number, line: number): boolean {
    this.left -= characters;
    if (this.left < 0) this.unreadLine ??= line;
    return this.left >= 0;
  }
}

/** The words and redirections between two operators. */
export interface Statement {
  /** Without their quotes. A variable or a substitution stays as it is written. */
  words: string[];
  /** The files that its input is redirected from. */
  reads: string[];
  /** The files that its output is redirected to. */
  writes: string[];
  /** The text of its here-documents and here-strings. */
  documents: string[];
  /** The statement whose output it gets through a pipe. */
  pipedFrom?: Statement;
  /** The last statement of each substitution in it. These come before it in the list. */
  substitutions: Statement[];
  /** The offset of its line in the outermost code. */
  line: number;
  /** Set on the two empty statements that surround those of a subshell or a substitution. */
  subshell?: "start" | "end";
}

export interface ParseOptions {
  dialect: Dialect;
  budget: Budget;
  /** For nested code: the line of the statement that holds it. */
  line?: number;
  /** Set for the text of a here-document, in which only substitutions are code. */
  isDocument?: boolean;
}

/** A piece of a word. Quoted braces are not expanded. */
interface Part {
  text: string;
  isQuoted: boolean;
}

/** The state of the outermost code, or of the code in one pair of parentheses or backticks. */
interface Scope {
  statement: Statement;
  /** The word that is being read. */
  parts: Part[];
  /** The operator that this word follows. */
  redirect?: string;
  inQuotes: boolean;
  openCases: number;
  /** Set in the patterns of a `case`. They are no command, and a closing parenthesis ends them and not the scope. */
  inPattern?: boolean;
  /** Set in the parentheses of `name=(a b)`, whose words are no command. */
  isList?: boolean;
  /** The last statement that has ended and was not empty. */
  last?: Statement;
  opener?: string;
  start: number;
}

/** A here-document whose text starts on the next line. */
interface PendingDocument {
  delimiter: string;
  isQuoted: boolean;
  statement: Statement;
}

const BRACES = /(?<!\$)\{([^{},]*,[^{}]*)\}/;
/** While braces are expanded, a private-use character stands for each quoted `{`, `}` and `,`. */
const MASK_OFFSET = 0xf700;
const MASKED = /[\uf77b\uf77d\uf72c]/g;
/** A longer substitution is cut to `$()` in its word, since nested ones would be copied again and again. */
const MAX_SUBSTITUTION = 100;

function newStatement(line: number, more?: Partial<Statement>): Statement {
  return { words: [], reads: [], writes: [], documents: [], substitutions: [], line, ...more };
}

export function inSubshell(statements: Statement[], line: number): Statement[] {
  return [newStatement(line, { subshell: "start" }), ...statements, newStatement(line, { subshell: "end" })];
}

function shifted(character: string, offset: number): string {
  return String.fromCharCode(character.charCodeAt(0) + offset);
}

/** The words that `a{b,c}` stands for. */
function expandBraces(parts: Part[], budget: Budget, line: number): string[] {
  const masked = parts.map(({ text, isQuoted }) =>
    isQuoted ? text.replace(/[{},]/g, (character) => shifted(character, MASK_OFFSET)) : text,
  );
  const pending = [masked.join("")];
  const words: string[] = [];
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    const match = BRACES.exec(word);
    const choices = match?.[1]?.split(",") ?? [];
    const cost = match ? word.length + choices.length * (word.length - match[0].length) : 0;
    if (match && budget.spend(cost, line)) {
      const [before, after] = [word.slice(0, match.index), word.slice(match.index + match[0].length)];
      for (const choice of choices.reverse()) pending.push(before + choice + after);
    } else {
      words.push(word.replace(MASKED, (character) => shifted(character, -MASK_OFFSET)));
    }
  }
  return words;
}

/** The text of `$'...'`. */
function decode(text: string): string {
  return text.replace(/\\(.)/gs, (_, character: string) => ({ n: "\n", t: "\t" })[character] ?? character);
}

class Parser {
  readonly statements: Statement[] = [];
  /** The quoted ranges of the code, in order. */
  readonly quoted: { start: number; end: number; quote: string }[] = [];
  /** Whether every quote and parenthesis was closed. */
  isBalanced = true;

  private readonly code: string;
  private readonly options: ParseOptions;
  private readonly outer: Scope[] = [];
  private readonly pending: PendingDocument[] = [];
  private scope: Scope;
  private at = 0;
  private line: number;
  /** For the trimmed text of each line, the offsets at which it occurs, the last one first. */
  private lineIndex: Map<string, number[]> | undefined;

  constructor(code: string, options: ParseOptions) {
    this.code = code;
    this.options = options;
    this.line = options.line ?? 0;
    this.scope = this.newScope(undefined);
    this.scope.inQuotes = options.isDocument === true;
  }

  parse(): this {
    const { dialect, isDocument } = this.options;
    while (this.at < this.code.length) {
      const start = this.at;
      const pattern = this.scope.inQuotes ? dialect.quotedToken : dialect.token;
      pattern.lastIndex = start;
      const token: Token | undefined = pattern.exec(this.code)?.groups;
      if (!token) throw new Error(`the shell dialect has no token for offset ${start}`);
      this.at = pattern.lastIndex;
      const quote = this.scope.inQuotes ? '"' : (token.literal ?? token.coded) !== undefined && "'";
      if (quote) this.quoted.push({ start, end: this.at, quote });
      this.take(token);
    }
    this.isBalanced = this.outer.length === 0 && (!this.scope.inQuotes || isDocument === true);
    while (this.outer.length > 0) this.leave();
    if (!isDocument) this.endStatement();
    return this;
  }

  private take({ redirect, open, pipe, end, space, joiner, quote, literal, coded, escaped, text }: Token): void {
    const { scope } = this;
    if (joiner) return;
    if (open) {
      if (open === "`" && scope.opener === "`") this.leave();
      else this.enter(open);
    } else if (pipe) {
      this.endStatement();
      scope.statement.pipedFrom = scope.last;
    } else if (end) {
      this.takeEnd(end);
    } else if (space || redirect) {
      this.endWord();
      scope.redirect = redirect ?? scope.redirect;
    } else if (text?.startsWith("#") && !scope.inQuotes && scope.parts.length === 0) {
      this.at = this.lineEnd(this.at);
    } else {
      const part = coded === undefined ? (literal ?? escaped ?? text ?? "") : decode(coded);
      scope.parts.push({ text: part, isQuoted: scope.inQuotes || text === undefined });
      // A double quote in a here-document is text.
      if (quote && !(this.options.isDocument && this.outer.length === 0)) scope.inQuotes = !scope.inQuotes;
    }
  }

  private takeEnd(operator: string): void {
    const { scope } = this;
    const opensList = operator === "(" && /^\w+\+?=$/.test(scope.parts.map(({ text }) => text).join(""));
    this.endWord();
    // In `name() { ...; }`, the name is not run.
    if (operator === "(" && !opensList && this.code[this.at] === ")") scope.statement.words = [];
    this.endStatement();
    if (scope.inPattern) scope.inPattern = operator !== ")";
    else if (operator === "(") this.enter(operator).isList = opensList;
    else if (operator === ")" && scope.opener) this.leave();
    else if (operator === ";" && scope.openCases > 0 && /[;&]/.test(this.code.charAt(this.at))) scope.inPattern = true;
    if (operator !== "\n") return;
    for (const document of this.pending.splice(0)) this.readDocument(document);
    this.line = this.options.line ?? this.at;
    scope.statement.line = this.line;
  }

  private newScope(opener: string | undefined): Scope {
    const start = this.at - (opener?.length ?? 0);
    return { statement: newStatement(this.line), parts: [], inQuotes: false, openCases: 0, opener, start };
  }

  private endWord(): void {
    const { statement, parts, redirect } = this.scope;
    if (parts.length === 0) return;
    this.scope.parts = [];
    this.scope.redirect = undefined;
    const word = parts.map(({ text }) => text).join("");
    if (this.scope.inPattern || this.scope.isList) {
      if (word === "esac" && this.scope.inPattern) this.closeCase();
    } else if (redirect === undefined) {
      const hasBraces = parts.some(({ text, isQuoted }) => !isQuoted && text.includes("{"));
      for (const each of hasBraces ? expandBraces(parts, this.options.budget, this.line) : [word])
        statement.words.push(each);
      if (word === "in" && statement.words.at(-3) === "case") this.openCase();
    } else if (redirect.endsWith("<<<")) {
      statement.documents.push(word);
    } else if (redirect.includes("<<")) {
      this.pending.push({ delimiter: word, isQuoted: parts.some(({ isQuoted }) => isQuoted), statement });
    } else if (!(redirect.endsWith("&") && /^\d*-?$/.test(word))) {
      (redirect.includes("<") ? statement.reads : statement.writes).push(word);
    }
  }

  /** An empty statement stays open, so that a pipe reaches across a line break or into a subshell. */
  private endStatement(): void {
    this.endWord();
    const { scope } = this;
    const { statement } = scope;
    scope.redirect = undefined;
    if (statement.words.length + statement.reads.length + statement.writes.length === 0) return;
    if (statement.words[0] === "esac" && scope.openCases > 0) this.closeCase();
    this.statements.push(statement);
    scope.last = statement;
    scope.statement = newStatement(this.line);
  }

  private openCase(): void {
    const { scope } = this;
    if (!scope.statement.words.slice(0, -3).every((word) => this.options.dialect.prefix.test(word))) return;
    this.endStatement();
    scope.openCases++;
    scope.inPattern = true;
  }

  private closeCase(): void {
    this.scope.openCases--;
    this.scope.inPattern = false;
  }

  private enter(opener: string): Scope {
    const around = this.scope;
    this.statements.push(newStatement(this.line, { subshell: "start" }));
    this.outer.push(around);
    this.scope = this.newScope(opener);
    if (opener !== "(") return this.scope;
    this.scope.statement.pipedFrom = around.statement.pipedFrom;
    around.statement.pipedFrom = undefined;
    return this.scope;
  }

  private leave(): void {
    this.endStatement();
    this.statements.push(newStatement(this.line, { subshell: "end" }));
    const { opener, start, last } = this.scope;
    this.scope = this.outer.pop() ?? this.scope;
    if (opener === "(") {
      this.scope.last = last;
      return;
    }
    if (last) this.scope.statement.substitutions.push(last);
    const text = this.at - start < MAX_SUBSTITUTION ? this.code.slice(start, this.at) : "$()";
    this.scope.parts.push({ text, isQuoted: true });
  }

  private lineEnd(from: number): number {
    const end = this.code.indexOf("\n", from);
    return end < 0 ? this.code.length : end;
  }

  /** The offset of the next line that holds only this text. */
  private findLine(text: string): number | undefined {
    if (!this.lineIndex) {
      this.lineIndex = new Map();
      let end = this.code.length;
      for (const line of this.code.split("\n").reverse()) {
        const offsets = this.lineIndex.get(line.trim()) ?? [];
        offsets.push(end - line.length);
        this.lineIndex.set(line.trim(), offsets);
        end -= line.length + 1;
      }
    }
    const offsets = this.lineIndex.get(text) ?? [];
    while ((offsets.at(-1) ?? Infinity) < this.at) offsets.pop();
    return offsets.at(-1);
  }

  private readDocument({ delimiter, isQuoted, statement }: PendingDocument): void {
    const end = this.findLine(delimiter);
    // With no closing line, the `<<` was arithmetic.
    if (end === undefined) return;
    const text = this.code.slice(this.at, end);
    this.at = Math.min(this.lineEnd(end) + 1, this.code.length);
    statement.documents.push(text);
    if (isQuoted || !this.options.budget.spend(text.length, statement.line)) return;
    for (const inner of parseShell(text, { ...this.options, line: statement.line, isDocument: true }))
      this.statements.push(inner);
  }
}

function defaultOptions(code: string): ParseOptions {
  return { dialect: POSIX, budget: new Budget(code) };
}

/** The statements in the order in which they run. */
export function parseShell(code: string, options = defaultOptions(code)): Statement[] {
  const { statements, isBalanced } = new Parser(code, options).parse();
  if (isBalanced || !/["`]/.test(code)) return statements;
  // A quote that never closes was misread, as PowerShell's may be, and must not hide the rest of the code.
  return new Parser(code.replace(/["`]/g, " "), options).parse().statements;
}

/** The words of a line's first statement. `isWhole` says that the line has nothing else, such as a pipe or a redirection. */
export function leadingWords(line: string): { words: string[]; isWhole: boolean } {
  const { statements, isBalanced } = new Parser(line, defaultOptions(line)).parse();
  let depth = 0;
  for (const { subshell, words, reads, writes, documents } of statements) {
    if (subshell) depth += subshell === "start" ? 1 : -1;
    if (subshell || depth > 0) continue;
    const isRedirected = reads.length + writes.length + documents.length > 0;
    return { words, isWhole: isBalanced && statements.length === 1 && !isRedirected };
  }
  return { words: [], isWhole: false };
}

/** For each offset of the code, the quote that it is in, or "". */
export function quotesOf(code: string): string[] {
  const quotes = new Array<string>(code.length).fill("");
  for (const { start, end, quote } of new Parser(code, defaultOptions(code)).parse().quoted)
    quotes.fill(quote, start, end);
  return quotes;
}
