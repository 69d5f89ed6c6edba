import { addMissingTwins } from "#engine/identifiers/twins";
import type { Settings } from "#platform/config/settings";
import type { Database } from "#platform/db/types";
import { Buckets, type Placement, placementSchema } from "#platform/warehouse/buckets";
import { WORKSPACE_FORMAT } from "#platform/warehouse/formats";
import { checkRouting, migrateShards } from "#platform/warehouse/migrate";
import { LONGEST_STATEMENT_MS } from "#platform/warehouse/shard";
import { type Topology, Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

const MIGRATION_LOCK = 7_310_002;

const IDENTIFIER_TYPES = [
  { key: "idfa", name: "IDFA", form: "upper" },
  { key: "gaid", name: "GAID", form: "lower" },
  { key: "imei", name: "IMEI", form: "lower" },
  { key: "oaid", name: "OAID", form: "keep" },
  { key: "android_id", name: "Android ID", form: "lower" },
  { key: "caid", name: "CAID", form: "keep" },
  { key: "wechat_openid", name: "WeChat OpenID", form: "keep" },
  { key: "push_token", name: "Push token", form: "keep" },
  { key: "email", name: "E-mail", form: "lower" },
  { key: "phone", name: "Phone", form: "phone" },
];

async function createIfMissing(db: Database, settings: Settings, shards: number): Promise<void> {
  await db.$transaction(async (transaction) => {
    const { count } = await transaction.workspace.createMany({
      skipDuplicates: true,
      data: {
        format: WORKSPACE_FORMAT,
        bucketShift: settings.bucketShift,
        placement: [{ fromBucket: 0, shards }] satisfies Placement,
        timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
      },
    });
    if (count > 0) await transaction.identifierType.createMany({ data: IDENTIFIER_TYPES });
    const { format } = await transaction.workspace.findFirstOrThrow();
    if (format > WORKSPACE_FORMAT) {
      throw new CorralError("workspace.newerFormat", { found: format, known: WORKSPACE_FORMAT });
    }
    if (format < WORKSPACE_FORMAT) {
      await transaction.workspace.updateMany({ data: { format: WORKSPACE_FORMAT } });
    }
    await addMissingTwins(transaction);
  });
}

/** Creates the workspace on the first start, and makes sure that the two stores belong together. */
export async function openWorkspace(
  db: Database,
  topology: Topology,
  settings: Settings,
): Promise<Warehouse> {
  await createIfMissing(db, settings, topology.shards.length);
  const workspace = await db.workspace.findFirstOrThrow();
  const placement = placementSchema.parse(workspace.placement);
  const placed = Math.max(...placement.map(({ shards }) => shards));
  if (topology.shards.length < placed) {
    throw new CorralError("workspace.missingShard", {
      expected: placed,
      found: topology.shards.length,
    });
  }
  const hasData = (await db.codeBatch.count()) > 0;
  // A migration may replace a table with a copy, so instances that start together take turns.
  await db.$transaction(
    async (transaction) => {
      // The transaction is idle while the engine copies, and a server that ended it would free the lock.
      await transaction.$executeRaw`SET LOCAL idle_in_transaction_session_timeout = 0`;
      await transaction.$executeRaw`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`;
      await migrateShards(topology.shards, workspace.identity, hasData ? placed : 0);
    },
    { timeout: LONGEST_STATEMENT_MS },
  );
  const warehouse = new Warehouse(topology, new Buckets(workspace.bucketShift, placement));
  await checkRouting(warehouse);
  if (!settings.databaseUrl) {
    // No other instance can hold a batch open, so imports and tracking need not wait for their leases to run out.
    await db.codeBatch.updateMany({ where: { state: "open" }, data: { state: "abandoned" } });
    await db.eventBatch.updateMany({ where: { abandoned: false }, data: { abandoned: true } });
  }
  return warehouse;
}
