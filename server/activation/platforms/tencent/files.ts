// Members are added and removed by zipped files, which Tencent reads later.

import { zipSync } from "fflate";
import { z } from "zod";
import type { Format } from "#shared/packages";
import { layoutOf } from "../../packages/format";
import type { Answer, Batch, ReceiptStatus, RowSender, Target } from "../kit/define";
import { type Client, connect } from "./client";
import type { Settings } from "./settings";

const filesSchema = z.object({
  list: z.array(
    z.object({
      custom_audience_file_id: z.string(),
      process_status: z.string(),
      line_count: z.coerce.number().default(0),
      valid_line_count: z.coerce.number().default(0),
      error_message: z.string().nullish(),
    }),
  ),
});

export function needsOpenAppId({ idType }: Format): boolean {
  return idType === "wechat_openid";
}

/** An ID that is sent as it was imported may have a line break, and would be read as two others. */
function fitsOnLine(id: string): boolean {
  return !/[\r\n]/.test(id);
}

async function send(call: Client, target: Target<Settings>, batch: Batch): Promise<Answer> {
  const { settings, format, remote } = target;
  const ids = batch.rows.map(({ id }) => id);
  const lines = ids.filter(fitsOnLine);
  const isRemoval = batch.action === "remove";
  // Such an ID was never added, so there is nothing wrong with its removal.
  const rejected = ids.flatMap((id, index) =>
    isRemoval || fitsOnLine(id) ? [] : { index, reason: "The ID has a line break" },
  );
  if (lines.length === 0) return { rejected };

  const { label } = layoutOf(format);
  if (!label) throw new Error(`Tencent has no name for ${format.idType}`);
  const zip = zipSync({ "members.txt": Buffer.from(lines.join("\n")) }, { level: 1 });
  const body = new FormData();
  body.set("account_id", settings.accountId);
  body.set("audience_id", remote.id);
  body.set("user_id_type", label);
  body.set("operation_type", isRemoval ? "REDUCE" : "APPEND");
  if (needsOpenAppId(format) && settings.openAppId) body.set("open_app_id", settings.openAppId);
  body.set("file", new Blob([zip], { type: "application/zip" }), "members.zip");
  const { custom_audience_file_id: receipt } = await call(
    { path: "/custom_audience_files/add", body },
    z.object({ custom_audience_file_id: z.string() }),
  );
  return { rejected, receipt };
}

export async function openSender(target: Target<Settings>): Promise<RowSender> {
  const call = connect(target);
  return { send: (batch) => send(call, target, batch) };
}

export async function readReceipt(target: Target<Settings>, id: string): Promise<ReceiptStatus> {
  const query = {
    account_id: target.settings.accountId,
    audience_id: target.remote.id,
    custom_audience_file_id: id,
  };
  const { list } = await connect(target)(
    { path: "/custom_audience_files/get", query },
    filesSchema,
  );
  const file = list.find(({ custom_audience_file_id }) => custom_audience_file_id === id);
  if (!file) return { state: "failed", reason: `The audience has no file ${id}` };
  if (file.process_status === "ERROR")
    return { state: "failed", reason: file.error_message || "ERROR" };
  if (file.process_status !== "SUCCESS") return { state: "pending" };
  const count = file.line_count - file.valid_line_count;
  return { state: "done", dropped: count > 0 ? [{ reason: "Invalid line", count }] : [] };
}
