import { randomBytes } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { sorted } from "#testing/links";
import { emailOf, idsOf } from "#testing/opt-outs";
import { startMysqlReceiver } from "#testing/receivers/mysql";
import { startPostgresReceiver } from "#testing/receivers/postgres";
import { startTestServer, type TestServer } from "#testing/server";
import { issueCertificate } from "#testing/services/tls";
import { importCsv, resultOf } from "#testing/stores";
import { runDueSyncs, settleSyncs, syncsOf } from "#testing/syncs";
import { IS_THOROUGH } from "#testing/thorough";
import { platformOf } from "../../registry";

const certificate = issueCertificate("IP:127.0.0.1");
const SERVERS = {
  PostgreSQL: () => startPostgresReceiver({ certificate }),
  MariaDB: () => startMysqlReceiver({ certificate }),
  ...(IS_THOROUGH && { "MySQL 8": () => startMysqlReceiver({ certificate, version: "MySQL 8" }) }),
};

let server: TestServer;
let api: TestServer["trpc"];
let given: ReturnType<typeof syncsOf>;
let tests = 0;

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  given = syncsOf(server);
});
afterAll(() => server.close());

describe.each(Object.keys(SERVERS))("%s", (kind) => {
  const isPostgres = kind === "PostgreSQL";
  let receiver: Awaited<ReturnType<typeof startPostgresReceiver>>;
  let name: string;
  let table: string;

  beforeAll(async () => {
    receiver = await SERVERS[kind]();
  });
  afterAll(() => receiver.close());
  beforeEach(async () => {
    name = `t${++tests}x`;
    table = `corral_${name}`;
    await given.addDestination(name, receiver);
  });
  afterEach(async () => {
    receiver.relay.onRequest = receiver.onChange = undefined;
    for (const { id } of (await api.syncs.list.query({})).syncs)
      await api.syncs.delete.mutate({ id, empty: false });
    expect(receiver.violations).toEqual([]);
  });

  async function group(size: number) {
    const ids = idsOf(name, size);
    await given.group(name, ids);
    return sorted(ids);
  }
  const held = async () => sorted(await receiver.members(table));
  const resend = async (id: string) =>
    resultOf(server.stores, await api.syncs.resend.mutate({ id }));
  const beforeCommit = (act: () => unknown) => {
    receiver.relay.onRequest = (bytes) => bytes.length < 16 && bytes.includes("COMMIT") && act();
  };

  test("readers see the old members until the commit, and a lost connection changes nothing", async () => {
    const ids = await group(2100);
    const { id } = await given.send(name, name);
    expect(await held()).toEqual(ids);

    await receiver.rows(`INSERT INTO ${table} (id) VALUES ('stranger')`);
    // As after a restore, where the stranger would be someone whom the original had added.
    const { sync } = server.stores.db;
    await sync.update({ where: { id }, data: { erasuresAtRestore: 0 } });
    const isVouchedFor = async () =>
      (await sync.count({ where: { id, erasuresAtRestore: null } })) > 0;
    let seen: string[] = [];
    beforeCommit(async () => {
      seen = await held();
      receiver.relay.hangUp();
    });
    await expect(resend(id)).rejects.toMatchObject({ code: "destination.unavailable" });
    expect(seen).toEqual(sorted([...ids, "stranger"]));
    expect([await held(), await isVouchedFor()]).toEqual([seen, false]);

    receiver.relay.onRequest = undefined;
    receiver.onChange = async () => {
      seen = await held();
    };
    await given.suppress([ids[0]]);
    await settleSyncs(server.stores);
    expect([seen, await isVouchedFor()]).toEqual([ids.slice(1), true]);
    await resultOf(server.stores, await api.syncs.delete.mutate({ id, empty: true }));
    expect(await held()).toEqual([]);
  });

  test("tags and further IDs keep their types and every digit, and changes replace them", async () => {
    const [ann, bob, cy] = await group(3);
    const fits = `${"1234567".repeat(5)}.${"123".repeat(10)}`;
    const tooFine = `0.${"1".repeat(38)}`;
    const odd = "it's `a`.b?";
    await importCsv(
      server.stores,
      [
        `id,spend,born,${odd}`,
        `${ann},${fits},1999-12-31,"茶🍵|a\\""b"`,
        `${bob},-3,,`,
        `${cy},${tooFine},,`,
      ].join("\n"),
      { multi: [odd] },
    );
    const columns = ["spend", "born", "consent", odd];
    const choices = { preset: "csv", moreIds: [{ idType: "email" }], columns };
    const { rejected, reasons } = await given.send(name, name, choices);
    async function read(id: string) {
      const [row] = await receiver.rows(
        `SELECT CONCAT(spend) AS spend, CONCAT(born) AS born, consent, email, "${odd}" AS odd,
         born IS NULL AS unborn FROM ${table} WHERE id = '${id}'`,
      );
      const list = (value: unknown) => (isPostgres ? value : JSON.parse(value as string));
      return row && { ...row, email: list(row.email), odd: list(row.odd) };
    }
    const yes = isPostgres ? true : 1;
    expect(await read(ann)).toMatchObject({
      spend: fits,
      born: "1999-12-31",
      consent: yes,
      email: [emailOf(ann)],
      odd: ['a\\"b', "茶🍵"],
    });
    expect(await read(bob)).toMatchObject({ unborn: yes, odd: null });
    if (isPostgres) expect([rejected, await read(cy)]).toMatchObject([0, { spend: tooFine }]);
    else {
      expect(await read(cy)).toBeUndefined();
      expect(reasons).toEqual([{ reason: expect.stringContaining("more digits"), count: 1 }]);
    }

    await importCsv(server.stores, `id,born\n${ann},\n${bob},2001-02-03`);
    expect(await given.send(name, name, choices)).toMatchObject({ changed: 2 });
    expect([await read(ann), await read(bob)]).toMatchObject([
      { unborn: yes },
      { born: "2001-02-03" },
    ]);
  });

  test("a bad row costs no other", async () => {
    const ids = idsOf(name, 40);
    const longest = name.padEnd(IMPORT_LIMITS.idBytes, "x");
    await given.group(name, ids);
    await importCsv(server.stores, `id,group\n${longest},${name}`);
    receiver.refused.add(ids[7]);
    const { id, reasons, ...result } = await given.send(name, name);
    expect(result).toMatchObject({ added: 40, rejected: 1 });
    expect(reasons).toEqual([{ reason: expect.stringContaining("is not welcome"), count: 1 }]);
    ids.push(longest);
    expect(await held()).toEqual(sorted(ids.toSpliced(7, 1)));
    receiver.refused.clear();
    await resultOf(server.stores, await api.syncs.run.mutate({ id, retriesRejected: true }));
    expect(await held()).toEqual(sorted(ids));
  });

  test.runIf(isPostgres)(
    "an opt-out is removed although the table refuses every addition",
    async () => {
      const [leaving, ...ids] = await group(120);
      await given.send(name, name);
      const newcomers = idsOf(`${name}new`, 100);
      for (const id of newcomers) receiver.refused.add(id);
      await given.group(name, newcomers);
      await given.suppress([leaving]);
      await expect(given.send(name, name)).rejects.toMatchObject({ code: "sync.refusesAll" });
      await runDueSyncs(server.stores);
      expect(await held()).toEqual(ids);
      receiver.refused.clear();
    },
  );

  test("a table that Corral did not make is never listed or changed, and one that has gone is made anew", async () => {
    const ids = await group(3);
    const { id } = await given.send(name, name);
    const moved = `${name}_moved`;
    await receiver.rows(`ALTER TABLE ${table} RENAME TO ${moved}`);
    await given.group(name, [`${name}new`]);
    await expect(given.send(name, name)).rejects.toThrow("“Send everything again” makes it anew");

    await receiver.rows(`CREATE TABLE ${table} (id varchar(20) PRIMARY KEY)`);
    await receiver.rows(`INSERT INTO ${table} VALUES ('theirs')`);
    await expect(resend(id)).rejects.toMatchObject({ code: "memberTable.foreign" });
    expect(await held()).toEqual(["theirs"]);
    const { remotes } = await api.destinations.remotes.query({ destination: name });
    expect(remotes.filter((remote) => remote.name.includes(name))).toEqual([]);
    await receiver.rows(`DROP TABLE ${table}`);
    await resend(id);
    expect(await held()).toEqual([...ids, `${name}new`]);

    await expect(given.send(name, name, { remoteName: moved })).rejects.toMatchObject({
      code: "memberTable.foreign",
    });
    expect(sorted(await receiver.members(moved))).toEqual(ids);
  });

  test("one of Corral's tables gets the columns that it lacks, but never another kind of ID", async () => {
    await group(2);
    const remoteName = `${name}_高价值`;
    const first = await given.send(name, name, { remoteName });
    await api.syncs.delete.mutate({ id: first.id, empty: false });
    await expect(given.send(name, name, { remoteId: remoteName, idType: "email" })).rejects.toThrow(
      "holds IDs of the kind user",
    );

    await receiver.rows(`ALTER TABLE ${remoteName} ADD COLUMN "group" int`);
    const choices = { remoteId: remoteName, preset: "csv", columns: ["group", "consent"] };
    await given.send(name, name, choices);
    expect(await receiver.rows(`SELECT "group" FROM ${remoteName} WHERE consent`)).toEqual([
      { group: name },
      { group: name },
    ]);
  });

  test("IDs are compared byte for byte, up to the longest that the server's key holds", async () => {
    const { sending } = platformOf(receiver.settings.type);
    if (sending.kind !== "rows") throw new Error("It takes no rows");
    const sender = await sending.open(
      {
        settings: { schema: "public", tls: "off", ...receiver.settings },
        signal: new AbortController().signal,
        tokens: {},
        keepTokens: async () => {},
        remote: { id: table, name: table },
        format: {
          preset: "text",
          idType: "user",
          hash: null,
          moreIds: [],
          columns: [],
          options: {},
        },
        columns: [],
      },
      true,
    );
    const longest = isPostgres ? randomBytes(2019).toString("base64") : "🍵".repeat(768);
    const ids = ["Ann", "ann", "ann ", "änn", "007", "7", "a'\\\"{,}", longest];
    const rowsOf = (own: string[]) => own.map((id) => ({ id, ids: {}, tags: {} }));
    expect(await sender.send({ id: "", action: "add", rows: rowsOf(ids) })).toEqual({
      rejected: [],
    });
    await sender.send({
      id: "",
      action: "remove",
      rows: rowsOf(["ann", "7", `${longest} `, "\0"]),
    });
    await sender.commit();
    await sender.close();
    expect(await held()).toEqual(sorted(ids.filter((id) => id !== "ann" && id !== "7")));
  });

  test("the connection test checks the password, the certificate and the right to make tables", async () => {
    async function check(settings: object) {
      const destination = { name, settings: { ...receiver.settings, ...settings } };
      await api.destinations.update.mutate({ destination: name, ...destination });
      return (await api.destinations.check.mutate({ destination: name })).problem;
    }
    expect(await check({ tls: "verify", ca: certificate.ca })).toBeNull();
    expect((await check({ tls: "verify" })).message).toContain("certificate");
    const problem = await check({ password: "not-the-password" });
    expect(problem.code).toBe("destination.denied");
    expect(JSON.stringify(problem)).not.toContain("not-the-password");

    const account = isPostgres ? "reader" : "reader@'127.0.0.1'";
    await receiver.rows(
      `CREATE USER ${account} ${isPostgres ? "PASSWORD" : "IDENTIFIED BY"} 'letmein'`,
    );
    await receiver.rows(
      isPostgres
        ? "REVOKE CREATE ON SCHEMA public FROM PUBLIC"
        : `GRANT SELECT ON shop.* TO ${account}`,
    );
    expect(await check({ user: "reader", password: "letmein" })).toMatchObject({
      code: "destination.denied",
      params: { reason: expect.stringMatching(/create/i) },
    });
  });
});
