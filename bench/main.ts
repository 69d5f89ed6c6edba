import { mkdir } from "node:fs/promises";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { InvalidArgumentError, program } from "commander";
import { packageRoot } from "../server/platform/config/package-root";
import { Baselines } from "./baselines";
import { destinations } from "./cases/destinations";
import {
  afterRestart,
  estimateAudiences,
  estimateCanvas,
  estimateCold,
  estimateEdit,
  estimateRange,
  estimateWide,
} from "./cases/estimates";
import { Events } from "./cases/events";
import { everyday } from "./cases/everyday";
import { features } from "./cases/features";
import { findUser, matchByEmail } from "./cases/identifiers";
import { lookalike, overlapOfTen } from "./cases/insight";
import { compareWithNative } from "./cases/javascript-bitmaps";
import { MANY_TAGS_CASES, startOnManyTags } from "./cases/many-tags";
import { memberships } from "./cases/memberships";
import { merges } from "./cases/merges";
import { pullsAmidOptOuts } from "./cases/opt-outs";
import { complexPackage, packageOfATenth } from "./cases/packages";
import { smallWrites } from "./cases/small-writes";
import { sync } from "./cases/sync";
import { fullProfile, tgiAll, tgiDense } from "./cases/tgi";
import { tracking } from "./cases/tracking";
import { Updates } from "./cases/updates";
import { valueSearch } from "./cases/values";
import { Corral } from "./corral";
import { IMPORT_OPTIONS, writeUsers } from "./data-set";
import { equals, noTimings, partsOf, type Setting, type Timings, timed, timesOf } from "./measure";
import { watchMemory } from "./memory";
import { Report } from "./report";
import { USERS } from "./wide-tables";
import { KeptWorkspace } from "./workspace";

interface Run extends Setting {
  readonly csv: string;
  readonly updates: Updates;
  readonly events: Events;
  readonly importMs: number[];
}

type Cases<Own> = Record<string, (setting: Own) => Promise<Timings | Record<string, Timings>>>;

/** In the order they run, after `import`. A case may report under several names. */
const CASES = {
  restart: afterRestart,
  "estimate-cold": estimateCold,
  "estimate-canvas": estimateCanvas,
  "estimate-edit": estimateEdit,
  "estimate-wide": estimateWide,
  "estimate-range": estimateRange,
  "tgi-dense": tgiDense,
  "tgi-all": tgiAll,
  package: packageOfATenth,
  "value-search": valueSearch,
  "package-complex": complexPackage,
  profile: fullProfile,
  overlap: overlapOfTen,
  lookalike,
  membership: memberships,
  "estimate-audiences": estimateAudiences,
  "opt-outs": pullsAmidOptOuts,
  destinations,
  busy: ({ updates, csv }) => updates.underLoad(csv),
  update: async ({ updates, importMs }) => ({
    ...(await updates.update()),
    baselines: { "Corral's full import": importMs },
  }),
  "estimate-layered": ({ updates }) => updates.estimateThroughLayers(),
  compaction: ({ updates }) => updates.compact(),
  "reload-200-tags": ({ updates }) => updates.reloadManyTags(),
  "events-import": ({ events }) => events.load(),
  "events-count": ({ events }) => events.count(),
  "events-funnel": ({ events }) => events.funnel(),
  everyday,
  tracking,
  features,
  sync,
  "small-writes": (run) => smallWrites(run),
  match: matchByEmail,
  "find-user": findUser,
  merge: merges,
} satisfies Cases<Run>;

const NAMES = [
  "import",
  ...Object.keys(CASES),
  "javascript-bitmaps",
  ...Object.keys(MANY_TAGS_CASES),
];

/** Above ten million users, these run only when asked for by name. */
const SLOW_CASES = [
  "package-complex",
  "profile",
  "overlap",
  "lookalike",
  "membership",
  "opt-outs",
  "destinations",
  "estimate-layered",
  "compaction",
  "busy",
  "reload-200-tags",
  "estimate-audiences",
  "events-import",
  "events-count",
  "events-funnel",
  "everyday",
  "tracking",
  "features",
  "sync",
  "small-writes",
  "match",
  "find-user",
  "merge",
  "javascript-bitmaps",
  ...Object.keys(MANY_TAGS_CASES),
];

function parseUsers(text: string): number {
  const [, digits, unit = ""] = /^(\d[\d_]*(?:e\d+)?)([km]?)$/i.exec(text) ?? [];
  const users = Number(digits?.replaceAll("_", "")) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1);
  if (users >= 1000) return users;
  throw new InvalidArgumentError("Give a number from 1000, such as 500000 or 10M.");
}

function parseNames(text: string): string[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => NAMES.includes(name))) return names;
  throw new InvalidArgumentError(`The cases are ${NAMES.join(", ")}.`);
}

const { users, only, json } = program
  .name("npm run bench --")
  .option("--users <N>", "how many users", parseUsers, 10_000_000)
  .option("--only <NAME,…>", `some of: ${NAMES.join(", ")}`, parseNames)
  .option("--json", "end with the results as one line of JSON")
  .parse()
  .opts<{ users: number; only?: string[]; json?: boolean }>();

const chosen = only ?? NAMES.filter((name) => users <= 10_000_000 || !SLOW_CASES.includes(name));
const directory = join(packageRoot, "bench/data", String(users));
await mkdir(directory, { recursive: true });

const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${users.toLocaleString("en")} users on ${machine}`);

const report = new Report();

async function runCases<Own extends Setting>(cases: Cases<Own>, setting: Own): Promise<void> {
  for (const [name, measure] of Object.entries(cases)) {
    if (!chosen.includes(name)) continue;
    if (name !== "restart") await setting.corral.untilWarm();
    const peak = await watchMemory(setting.corral.process.pid);
    for (const [part, timings] of partsOf(name, await measure(setting))) {
      console.log(report.add(part, timings, await peak()));
    }
  }
}

const workspace = new KeptWorkspace(directory);
const baselines = await Baselines.start(join(directory, "baselines"));
let corral: Corral | undefined;
try {
  console.error("Preparing the data set…");
  const csv = await writeUsers(baselines.clickhouse, join(directory, "users.csv"), users);

  const loads = noTimings();
  if (chosen.includes("import") || !(await baselines.hasClickHouseTable(USERS.name))) {
    await baselines.prepareClickHouseLoad(USERS);
    await timed(timesOf(loads, "ClickHouse"), () => baselines.loadClickHouse(USERS, csv));
    await baselines.settle();
  }
  if (chosen.includes("import") || chosen.includes("update") || !workspace.exists) {
    await workspace.discard();
    const fresh = await Corral.start(workspace.path);
    corral = fresh;
    const peak = await watchMemory(fresh.process.pid);
    const imported = await timed(loads.corral, () => fresh.import(csv, IMPORT_OPTIONS));
    equals([[imported.users]])(await baselines.numbers("ClickHouse", "SELECT count() FROM users"));
    if (chosen.includes("import")) console.log(report.add("import", loads, await peak()));
    await fresh.stop();
    await workspace.keep();
  }
  await baselines.complete(USERS, csv);
  await workspace.restore();
  corral = await Corral.start(workspace.path);
  if (!corral.hasNativeBitmaps) console.log("Bitmaps are worked out in JavaScript.");

  const setting = { users, directory, corral, baselines };
  const run = {
    ...setting,
    csv,
    updates: new Updates(setting),
    events: new Events(setting),
    importMs: loads.corral,
  };
  await runCases(CASES, run);

  if (chosen.includes("javascript-bitmaps")) {
    await corral.stop();
    for (const row of await compareWithNative(setting, workspace)) console.log(report.add(...row));
  }

  if (chosen.some((name) => name in MANY_TAGS_CASES)) {
    await corral.stop();
    corral = await startOnManyTags(setting);
    await runCases(MANY_TAGS_CASES, { ...setting, corral });
  }
} finally {
  await corral?.stop();
  await baselines.stop();
}
if (json) console.log(JSON.stringify({ users, machine, ...report }));
