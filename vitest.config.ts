import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { LONG_LIVED } from "./server/testing/node-flags.ts";
import { SlowFirst } from "./server/testing/slow-first.ts";

/** Each of these modes runs only its own `*.MODE.test.ts` files, which a plain run leaves out. */
const MODES = ["data", "package", "services"];

const SEEDING = "server/testing/seed-fast-check.ts";
const PREPARING = "server/testing/global-setup.ts";

const common = {
  setupFiles: [SEEDING],
  // Loading the server's modules takes seconds, so each worker does it once.
  isolate: false,
  execArgv: LONG_LIVED,
  env: {
    CORRAL_LOG_LEVEL: process.env.CORRAL_LOG_LEVEL ?? "error",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  },
  // Most files start a ClickHouse and a PostgreSQL of their own; these only catch hangs.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000 } },
};

/** The tests that need no engine, which `npm run check` runs. */
const unit = {
  name: "unit",
  include: ["server/**/*.unit.test.ts", "{components,bench}/**/*.test.{ts,tsx}"],
  setupFiles: [SEEDING, "server/testing/without-engine.ts"],
};

const engine = {
  name: "engine",
  include: ["server/**/*.test.ts"],
  exclude: ["unit", ...MODES].map((kind) => `**/*.${kind}.test.ts`),
  globalSetup: [PREPARING],
};

function projectsOf(mode: string) {
  if (!MODES.includes(mode)) return [engine, unit];
  const installing = mode === "services" ? ["server/testing/install-services.ts"] : [];
  const include = [`server/**/*.${mode}.test.ts`];
  return [{ name: mode, include, globalSetup: [PREPARING, ...installing] }];
}

export default defineConfig(({ mode }) => ({
  test: {
    projects: projectsOf(mode).map((project) => ({
      resolve: { alias: { "@": import.meta.dirname } },
      test: { ...common, ...project },
    })),
    globalSetup: ["server/testing/announce-seed.ts"],
    // Tests spend a sixth of their time waiting, so one worker more than there are cores keeps those busy.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
  },
}));
