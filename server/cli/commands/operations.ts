import type { Command } from "commander";

export const operationCommands: readonly Command[] = [];
