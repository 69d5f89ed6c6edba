// Fails if a folder is not in the layout, or an import goes against its order.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cruise } from "dependency-cruiser";
import { build } from "esbuild";
import { LAYOUT } from "./layout.mjs";
import { filesUnder, root } from "./paths.mjs";
import { fail } from "./run.mjs";

const MOST_SUBFOLDERS = 16;
const NOT_SOURCE = /\.(test|d)\.tsx?$|^server\/(launcher|testing)\/|\/generated\//;

/**
 * @param {string} top
 * @returns {string[]} A pattern for each wing's own files and each of its features, lowest first.
 */
function placesUnder(top) {
  return Object.entries(LAYOUT[top] ?? {}).flatMap(([wing, features]) =>
    features
      ? [`^${top}/${wing}/[^/]+$`, ...features.split(" ").map((name) => `^${top}/${wing}/${name}/`)]
      : [`^${top}/${wing}/`],
  );
}

/**
 * @param {Map<string, Set<string>>} imports By folder, the other folders that its own files import.
 * @returns {string[]} The folders that lead back to themselves.
 */
function foldersInCycles(imports) {
  return [...imports.keys()].filter((folder) => {
    const reached = new Set(imports.get(folder));
    for (const each of reached) for (const next of imports.get(each) ?? []) reached.add(next);
    return reached.has(folder);
  });
}

const tops = Object.keys(LAYOUT);
const sources = tops
  .flatMap(filesUnder)
  .filter((path) => /\.tsx?$/.test(path) && !NOT_SOURCE.test(path));

// dependency-cruiser cannot read TypeScript 7. Compiling also drops the imports of types, which may point anywhere.
const compiled = join(root, "node_modules/.cache/corral-layout");
rmSync(compiled, { recursive: true, force: true });
await build({ absWorkingDir: root, entryPoints: sources, outbase: ".", outdir: compiled });

const { imports: aliases } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
writeFileSync(
  join(compiled, "package.json"),
  JSON.stringify({ imports: aliases }).replaceAll(".ts", ".js"),
);

const forbidden = tops.map(placesUnder).flatMap((places) =>
  places.slice(0, -1).map((path, index) => ({
    name: "imports what comes later in server/launcher/layout.mjs:",
    severity: /** @type {const} */ ("error"),
    from: { path },
    to: { path: places.slice(index + 1) },
  })),
);
const { output } = await cruise(
  tops,
  {
    baseDir: compiled,
    validate: true,
    ruleSet: { forbidden },
    exclude: "/generated/",
    includeOnly: `^(#|@/|(${tops.join("|")})/)`,
  },
  { alias: { "@": compiled }, bustTheCache: true },
);
const { modules, summary } = /** @type {import("dependency-cruiser").ICruiseResult} */ (output);

const imports = new Map(modules.map(({ source }) => [dirname(source), new Set()]));
for (const { source, dependencies } of modules) {
  for (const { resolved } of dependencies) {
    if (dirname(resolved) !== dirname(source)) imports.get(dirname(source))?.add(dirname(resolved));
  }
}
const places = tops.flatMap(placesUnder).map((pattern) => new RegExp(pattern));
const folders = new Set(
  tops.flatMap(filesUnder).flatMap((path) => [dirname(path), dirname(dirname(path))]),
);
const problems = [
  ...modules.flatMap(({ source, couldNotResolve }) =>
    couldNotResolve ? `${source} was not found` : [],
  ),
  ...summary.violations.map(({ from, to, rule }) => `${from} ${rule.name} ${to}`),
  // One import against the order makes cycles of most folders, which would only hide it.
  ...(summary.error > 0 ? [] : foldersInCycles(imports)).map(
    (folder) => `${folder}/ is in a cycle of folders`,
  ),
  ...sources
    .filter((path) => !places.some((place) => place.test(path)))
    .map((path) => `${path} is in no folder of server/launcher/layout.mjs`),
  ...[...folders]
    .filter(
      (folder) => [...folders].filter((each) => dirname(each) === folder).length > MOST_SUBFOLDERS,
    )
    .map((folder) => `${folder}/ has more than ${MOST_SUBFOLDERS} subfolders`),
];
if (problems.length > 0) fail(problems.join("\n"));
console.error(
  `${summary.totalDependenciesCruised} imports of ${summary.totalCruised} files keep to the layout.`,
);
