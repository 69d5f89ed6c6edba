import { resolve } from "node:path";

/** This file runs from server/, or inside a bundle in dist/: one level down either way. */
export const packageRoot: string = resolve(import.meta.dirname, "..");
