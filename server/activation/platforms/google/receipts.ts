import { z } from "zod";
import type { ReceiptStatus, Target } from "../kit/define";
import { connect, NotFound } from "./client";
import type { Settings } from "./settings";

const countSchema = z.object({
  recordCount: z.coerce.number().default(0),
  reason: z.string().default("UNSPECIFIED"),
});

const statusSchema = z.object({
  requestStatus: z.string().default(""),
  errorInfo: z.object({ errorCounts: z.array(countSchema).optional() }).optional(),
  audienceMembersIngestionStatus: z
    .object({
      userDataIngestionStatus: z.object({ uploadMatchRateRange: z.string().optional() }).optional(),
    })
    .optional(),
});

const replySchema = z.object({ requestStatusPerDestination: z.array(statusSchema).default([]) });

/** The names end in `LESS_THAN_20` or the like of `31_TO_40`. Others say that there is no rate. */
function toMatchRate(range = ""): ReceiptStatus["matchRate"] {
  const [, low = 0, high] = /(?:LESS_THAN|(\d+)_TO)_(\d+)$/.exec(range) ?? [];
  return high ? { low: Number(low) / 100, high: Number(high) / 100 } : undefined;
}

function toReceiptStatus(status: z.infer<typeof statusSchema>): ReceiptStatus {
  const { requestStatus, errorInfo, audienceMembersIngestionStatus: ingestion } = status;
  if (!["SUCCESS", "PARTIAL_SUCCESS", "FAILED"].includes(requestStatus))
    return { state: "pending" };
  const dropped = (errorInfo?.errorCounts ?? []).map(({ reason, recordCount }) => ({
    reason: reason.replace(/^PROCESSING_ERROR_(REASON_)?/, ""),
    count: recordCount,
  }));
  const reasons = dropped.map(({ reason }) => reason);
  // Rows that Google lost through its own fault are not named, so all have to be sent again.
  if (requestStatus === "FAILED" || reasons.includes("INTERNAL_ERROR"))
    return { state: "failed", reason: reasons.join(", ") || requestStatus };
  const matchRate = toMatchRate(ingestion?.userDataIngestionStatus?.uploadMatchRateRange);
  return { state: "done", dropped, ...(matchRate && { matchRate }) };
}

export async function readReceipt(
  target: Target<Settings>,
  requestId: string,
): Promise<ReceiptStatus> {
  try {
    const call = { path: "/requestStatus:retrieve", query: { requestId } };
    const [status] = (await connect(target)(call, replySchema)).requestStatusPerDestination;
    return status ? toReceiptStatus(status) : { state: "pending" };
  } catch (error) {
    if (error instanceof NotFound) return { state: "failed", reason: error.message };
    throw error;
  }
}
