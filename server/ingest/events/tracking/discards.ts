import { insertRows } from "#platform/warehouse/insert";
import { raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Discards } from "#shared/events";
import { type NoticeCode, notice, noticeTexts } from "#shared/notices";
import type { Discard } from "./messages";

const LATEST = 100;

export function recordDiscards(warehouse: Warehouse, discards: readonly Discard[]): Promise<void> {
  const rows = discards.map(({ receivedAt, sender, type, event, messageId, reason }) => ({
    sender,
    type,
    event,
    messageId,
    received: new Date(receivedAt).toISOString().slice(0, -1).replace("T", " "),
    reason: reason.code,
    params: JSON.stringify(reason.params),
  }));
  return insertRows(warehouse.home, raw("discards"), rows);
}

type Row = Omit<Discards["latest"][number], "reason" | "receivedAt"> & {
  at: number;
  reason: string;
  params: string;
};

export async function listDiscards(warehouse: Warehouse, reason?: string): Promise<Discards> {
  const [reasons, rows] = await Promise.all([
    warehouse.home.rows<Discards["reasons"][number]>(
      sql`SELECT reason AS code, count() AS count FROM discards GROUP BY code ORDER BY count DESC, code`,
    ),
    warehouse.home.rows<Row>(sql`
      SELECT toUnixTimestamp64Milli(received) AS at, sender, type, event, messageId, reason, params FROM discards
      WHERE ${reason === undefined ? sql`1` : sql`reason = ${reason}`} ORDER BY received DESC LIMIT ${LATEST}`),
  ]);
  return {
    reasons,
    latest: rows.map(({ at, reason: code, params, ...row }) => ({
      ...row,
      receivedAt: new Date(at).toISOString(),
      reason: Object.hasOwn(noticeTexts, code)
        ? notice(code as NoticeCode, JSON.parse(params))
        : { code, message: code, params: {} },
    })),
  };
}
