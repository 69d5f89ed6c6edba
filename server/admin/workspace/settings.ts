import { requireCountry } from "../../engine/identifiers/phones";
import { reloadSourcesWithTimes } from "../../ingest/sources/time-zone";
import { type Actor, systemActor } from "../../kernel/actor/actor";
import { recordAudit } from "../../kernel/audit/record";
import type { Catalog } from "../../kernel/catalog/catalog";
import { changeCatalog } from "../../kernel/catalog/change";
import { requireEncoding } from "../../platform/files/decode";
import { sql } from "../../platform/warehouse/sql";
import { CorralError } from "../../shared/errors";
import type { Workspace, WorkspaceEdit } from "../../shared/workspace";
import type { Stores } from "./open-stores";

export function describeWorkspace({ workspace, tags, audiences }: Catalog): Workspace {
  return {
    ...workspace,
    everyone: workspace.everyone.users,
    tags: tags.length,
    audiences: audiences.length,
  };
}

/** Both Node and ClickHouse work in the zone, so both must know it. */
export async function requireTimeZone({ warehouse }: Stores, zone: string): Promise<string> {
  const [known] = await warehouse.home.rows<{ name: string }>(
    sql`SELECT time_zone AS name FROM system.time_zones WHERE lower(time_zone) = lower(${zone})`,
  );
  try {
    new Intl.DateTimeFormat("en", { timeZone: known?.name ?? "" });
  } catch (cause) {
    throw new CorralError("workspace.unknownTimeZone", { zone }, { cause });
  }
  return known?.name ?? zone;
}

export async function editWorkspace(
  stores: Stores,
  actor: Actor,
  edit: WorkspaceEdit,
): Promise<Workspace> {
  const data = {
    retentionDays: edit.retentionDays,
    timeZone:
      edit.timeZone === undefined ? undefined : await requireTimeZone(stores, edit.timeZone),
    defaultCountry: edit.defaultCountry && requireCountry(edit.defaultCountry),
    defaultEncoding:
      edit.defaultEncoding === undefined ? undefined : requireEncoding(edit.defaultEncoding),
  };
  await changeCatalog(stores, async (transaction) => {
    const select = {
      timeZone: true,
      defaultCountry: true,
      defaultEncoding: true,
      retentionDays: true,
    };
    const before = await transaction.workspace.findFirstOrThrow({ select });
    const after = await transaction.workspace.update({ where: { id: 1 }, data, select });
    if (after.timeZone !== before.timeZone) await reloadSourcesWithTimes(transaction, systemActor);
    await recordAudit(transaction, actor, {
      action: "workspace.update",
      subjectType: "workspace",
      subjectId: "1",
      before,
      after,
    });
  });
  stores.jobs.wake();
  return describeWorkspace(await stores.catalog.read());
}
