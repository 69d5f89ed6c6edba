import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import type { Notice } from "#shared/notices";
import { Api } from "./api";
import { findConnection } from "./connection";
import { CommandError } from "./errors";
import { print, warn } from "./terminal";

/** What every client command works with. */
export interface Session {
  api: Api;
  json: boolean;
  /** Prints the result as one JSON document, or else as the lines that `describe` gives. */
  report(result: object, describe: () => string[]): void;
}

export function openSession(command: Command): Session {
  const { data, json = false } = command.optsWithGlobals<{ data?: string; json?: boolean }>();
  return {
    api: new Api(findConnection(data)),
    json,
    report(result: { warnings?: Notice[] }, describe): void {
      warn(result.warnings ?? []);
      print(json ? [JSON.stringify(result)] : describe());
    },
  };
}

/** For an option that may be given several times. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text))
    throw new InvalidArgumentError("Give a whole number from 1, in digits only.");
  return Number(text);
}

export const RULE_HELP = "RuleContent as JSON text, @FILE, or @- for stdin";

export function readRule(argument: string): Promise<unknown> {
  return readJsonArgument(argument, (reason) => `The rule is not valid JSON: ${reason}.`);
}

/** JSON text, `@FILE`, or `@-` for stdin. */
export async function readJsonArgument(
  argument: string,
  describeFault: (reason: string) => string,
): Promise<unknown> {
  const path = argument.startsWith("@") ? argument.slice(1) : undefined;
  const bytes =
    path === "-" ? await buffer(process.stdin) : path ? await readFile(path) : undefined;
  try {
    return JSON.parse(bytes ? new TextDecoder("utf-8", { fatal: true }).decode(bytes) : argument);
  } catch (error) {
    const hint = path ? "" : " To read it from a file, write @FILE.";
    throw new CommandError(`${describeFault((error as Error).message)}${hint}`);
  }
}
