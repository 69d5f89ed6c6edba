// Finds places in a formula's text, for the editor. What the text means is for the engine to say.
import type { Notice } from "@/server/shared/notices";
import { foldName } from "@/server/shared/text";

/** From the character `from` up to, not including, `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

interface Token extends Span {
  readonly type: "name" | "text" | "mark";
  /** Without its quotes. */
  readonly value: string;
}

/** A quote that is not closed yet reaches only over one word, so that completing it swallows nothing. */
const TOKEN =
  /--.*|(['`"])(?:((?:\\.|(?!\1)[^\\])*)\1|([\p{L}\p{N}_]*))|[\p{L}_][\p{L}\p{N}_]*|\d[\w.]*|\S/gu;

function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map(({ 0: whole, 1: quote, 2: closed, 3: open, index }) => ({
    from: index,
    to: index + whole.length,
    type: quote === "'" ? "text" : quote || /^[\p{L}_]/u.test(whole) ? "name" : "mark",
    value: (closed ?? open ?? whole).replace(/\\(.)/g, "$1"),
  }));
}

/** What is being typed at the caret. */
export interface Completion extends Span {
  readonly typed: string;
  /** Set within the brackets after a tag: its key, and which of its dimensions this is. */
  readonly subscript?: { readonly key: string; readonly position: number };
}

export function findCompletion(text: string, caret: number): Completion | undefined {
  const tokens = tokensOf(text);
  const place = tokens.findIndex(({ from, to }) => from < caret && caret <= to);
  const token = tokens[place];
  if (!token || token.type === "mark") return undefined;
  const completion = { from: token.from, to: token.to, typed: token.value };
  if (token.type === "name") return completion;
  // Each subscript before this one is three tokens long.
  for (let position = 0; tokens[place - 1 - 3 * position]?.value === "["; position++) {
    const before = tokens[place - 2 - 3 * position];
    if (before?.type === "name")
      return { ...completion, subscript: { key: before.value, position } };
  }
  return undefined;
}

/** The part of the text that a refusal is about, if it says. */
export function findProblem(text: string, { code, params }: Notice): Span | undefined {
  const word = String(params.word ?? "");
  if (typeof params.at === "number") return { from: params.at, to: params.at + word.length };
  const tokens = tokensOf(text);
  if (code === "formula.unfinished") return tokens.at(-1);
  const named = word || String(params.tag ?? params.name ?? params.what ?? "").replace("()", "");
  return tokens.find(({ value }) => value !== "" && foldName(value) === foldName(named));
}
