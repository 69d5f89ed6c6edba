// Kills the app and the engine while both databases and a topic are being followed.
// CORRAL_TEST_KILLS runs more rounds, and CORRAL_TEST_SEED other ones.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startCorral } from "#testing/bin";
import { startDeployment } from "#testing/deployment";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { serveInstance } from "#testing/instance";
import { startOriginMariadb, startOriginPostgres } from "#testing/origin-databases";
import { startKafka } from "#testing/services/kafka";
import { IS_THOROUGH } from "#testing/thorough";

const ROUNDS = Number(process.env.CORRAL_TEST_KILLS || 2);
const LAYOUTS = IS_THOROUGH ? ["embedded", "cluster"] : ["embedded"];
const DATABASES = ["postgres", "mysql"];
const USERS = 400;
const LEVELS = 5;
const numbers = fc.sample(fc.noBias(fc.nat(9999)), { numRuns: 50_021 });
const newDirectory = useDirectories();
const origins = {};

beforeAll(async () => {
  [origins.postgres, origins.mysql, origins.kafka] = await Promise.all([
    startOriginPostgres(),
    startOriginMariadb(),
    startKafka(),
  ]);
});
afterAll(() => Promise.all(Object.values(origins).map((origin) => origin.stop())));

describe.concurrent.each(LAYOUTS)("%s", (layout) => {
  const data = newDirectory();
  const [people, orders, plays] = ["people", "orders", "plays"].map((name) => `${layout}_${name}`);
  /** How many messages each user has in the topic. */
  const played = new Map();
  let drawn = 0;
  let deployment;
  let corral;

  const draw = (below) => numbers[drawn++ % numbers.length] % below;
  const user = () => `u${draw(USERS)}`;
  const serve = (directory = data) =>
    serveInstance(directory, deployment?.env ?? { CORRAL_BUCKET_SHIFT: "7" });

  async function write() {
    for (const name of DATABASES) {
      const added = user();
      await origins[name].run(`BEGIN;
        DELETE FROM ${people} WHERE id IN ('${added}', '${user()}');
        INSERT INTO ${people} VALUES ('${added}', ${draw(LEVELS)});
        UPDATE ${people} SET level = (level + 1) % ${LEVELS} WHERE id IN ('${user()}', '${user()}', '${user()}');
        INSERT INTO ${orders} (buyer, at) VALUES ('u${draw(10)}', '2024-03-05 12:00:00');
        COMMIT`);
    }
    const ids = Array.from({ length: 5 }, () => `u${draw(10)}`);
    origins.kafka.send(
      plays,
      draw(4),
      ids.map((id) => JSON.stringify({ id, at: "2024-03-05T12:00:00Z" })),
    );
    for (const id of ids) played.set(id, (played.get(id) ?? 0) + 1);
  }

  async function whileWriting(work) {
    let isOver = false;
    const writing = (async () => {
      while (!isOver) await write().then(() => sleep(150));
    })();
    await work().finally(() => {
      isOver = true;
    });
    await writing;
  }

  async function follow(name, origin, mapping) {
    await corral.post("/sources", { name, origin, mapping });
    await corral.resultOf(await corral.post(`/sources/${name}/loads`));
  }

  async function expectTotals(event, totals) {
    for (const total of new Set(totals)) {
      const users = totals.filter((own) => own === total).length;
      expect(await corral.count({ type: "event", event, gte: total, lte: total }), event).toBe(
        users,
      );
    }
  }

  async function expectEqualToOrigins() {
    const now = Date.now();
    await vi.waitFor(
      async () => {
        const { sources } = await corral.get("/sources");
        const behind = sources.filter(({ watermark }) => !(Date.parse(watermark) > now));
        expect(behind.map(({ name, state, problem }) => [name, state, problem?.message])).toEqual(
          [],
        );
      },
      { timeout: 150_000, interval: 500 },
    );
    for (const name of DATABASES) {
      const rows = await origins[name].run(`SELECT id, level FROM ${people}`);
      for (let level = 0; level < LEVELS; level++) {
        const expected = rows.filter((row) => row.level === level).length;
        expect(await corral.count({ type: "tag", tag: name, in: [level] }), name).toBe(expected);
      }
      const totals = await origins[name].run(
        `SELECT count(*) AS total FROM ${orders} GROUP BY buyer`,
      );
      await expectTotals(
        name,
        totals.map(({ total }) => Number(total)),
      );
    }
    await expectTotals("play", [...played.values()]);
  }

  async function killApp() {
    await corral.stop("SIGKILL");
    corral = await serve();
  }

  async function killEngine() {
    if (!deployment) {
      process.kill(
        Number(execFileSync("pgrep", ["-P", String(corral.child.pid), "-f", "engine.js"])),
        "SIGKILL",
      );
      return;
    }
    await deployment.cluster.killShard(0);
    await deployment.cluster.startShard(0);
  }

  beforeAll(async () => {
    if (layout === "cluster") deployment = await startDeployment();
    else await copyEmptyDatabase(data);
    corral = await serve();
  });
  afterAll(async () => {
    await corral?.stop();
    await deployment?.stop();
  });

  test.sequential("no change falls between the first load and the log", async () => {
    for (const name of DATABASES) {
      await origins[name].run(`CREATE TABLE ${people} (id varchar(9) PRIMARY KEY, level int);
        CREATE TABLE ${orders} (id serial PRIMARY KEY, buyer varchar(9), at timestamp)`);
      await corral.post("/connections", origins[name].connection);
    }
    await corral.post("/connections", {
      name: "kafka",
      settings: { type: "kafka", brokers: origins.kafka.brokers },
    });
    await write();
    await whileWriting(async () => {
      for (const connection of DATABASES) {
        const tags = [{ type: "column", column: "level", tag: connection }];
        await follow(
          `${connection}-people`,
          { type: "table", connection, table: people },
          { type: "users", id: "id", tags },
        );
        await follow(
          `${connection}-orders`,
          { type: "table", connection, table: orders },
          { type: "events", id: "buyer", time: "at", eventName: connection },
        );
      }
      await follow(
        "plays",
        { type: "kafka", connection: "kafka", topic: plays, format: "json" },
        { type: "events", id: "id", time: "at", eventName: "play" },
      );
    });
    await expectEqualToOrigins();
  });

  test.sequential("a kill in mid-stream loses and doubles nothing", {
    timeout: 150_000 * ROUNDS,
  }, async () => {
    await whileWriting(async () => {
      for (let round = 0; round < ROUNDS; round++) {
        await sleep(2000 + draw(3000));
        await (round % 2 === 0 ? killEngine() : killApp());
      }
    });
    await expectEqualToOrigins();
  });

  if (layout === "embedded") {
    test.sequential("a restored copy leaves the origins alone until it is resumed, and then catches up", async () => {
      const [file, restored] = [join(newDirectory(), "backup.tar"), join(newDirectory(), "new")];
      await whileWriting(async () => {
        const { code, stderr } = await startCorral(["--data", data, "backup", file]).ended;
        expect(code, stderr).toBe(0);
        await corral.stop();
      });
      const { stdout } = await startCorral(["restore", file, "--data", restored, "--json"]).ended;
      expect(JSON.parse(stdout).warnings).toMatchObject([{ code: "restore.streamsPaused" }]);
      corral = await serve(restored);

      const { sources } = await corral.get("/sources");
      expect(sources).toHaveLength(5);
      for (const { id, state, problem } of sources) {
        expect([state, problem.code]).toEqual(["paused", "source.restored"]);
        await corral.post(`/sources/${id}/resume`);
      }
      await expectEqualToOrigins();
    });
  }
});
