import { pick } from "es-toolkit";
import { requireCountry } from "#engine/identifiers/phones";
import { reloadSourcesWithTimes } from "#ingest/sources/time-zone";
import { type Actor, systemActor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import { requireEncoding } from "#platform/files/decode";
import { requireTimeZone } from "#platform/warehouse/time-zone";
import type { Workspace, WorkspaceEdit } from "#shared/workspace";

export function describeWorkspace({ workspace, tags, audiences }: Catalog): Workspace {
  return {
    ...pick(workspace, [
      "synthetic",
      "paused",
      "publishedAt",
      "timeZone",
      "defaultCountry",
      "defaultEncoding",
      "retentionDays",
    ]),
    everyone: workspace.everyone.users,
    tags: tags.length,
    audiences: audiences.length,
  };
}

export async function editWorkspace(
  stores: Stores,
  actor: Actor,
  edit: WorkspaceEdit,
): Promise<Workspace> {
  const data = {
    retentionDays: edit.retentionDays,
    timeZone:
      edit.timeZone === undefined
        ? undefined
        : await requireTimeZone(stores.warehouse, edit.timeZone),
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
      subjectId: "1",
      before,
      after,
    });
  });
  stores.jobs.wake();
  return describeWorkspace(await stores.catalog.read());
}
