import { createRequire } from "node:module";
import { dirname } from "node:path";

/** Found through `imports` in package.json, since this code runs both from `server/` and from `dist/`. */
export const packageRoot: string = dirname(createRequire(import.meta.url).resolve("#package.json"));
