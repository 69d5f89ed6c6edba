import { defineConfig } from "vitest/config";

const DATA_TESTS = "**/*.data.test.ts";

export default defineConfig(({ mode }) => ({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include:
      mode === "data" ? [`server/${DATA_TESTS}`] : ["{server,components,bench}/**/*.test.{ts,tsx}"],
    exclude: mode === "data" ? [] : [DATA_TESTS],
    globalSetup: "server/testing/global-setup.ts",
    env: { CORRAL_LOG_LEVEL: process.env.CORRAL_LOG_LEVEL ?? "error" },
    // Most files start a ClickHouse and a PostgreSQL of their own; these only catch hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
  },
}));
