import { randomBytes, randomUUID } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { z } from "zod";
import { USER_ID_TYPE } from "#shared/identifiers";
import {
  type Access,
  type Answer,
  type Batch,
  definePlatform,
  type Fields,
  type Platform,
  type SettingsOf,
  type Target,
} from "../kit/define";
import { BadRows, Unavailable } from "../kit/failures";
import { addressSchema, tokenSchema } from "../kit/fields";
import { describeReply, failureOf, parseReply, type Reply, request } from "../kit/request";
import { bodyOfBatch, bodyOfTest } from "./body";

const fields = {
  url: { schema: addressSchema, label: { en: "Address", zh: "地址" }, isPlace: true },
  secret: {
    schema: z
      .string()
      .trim()
      .regex(
        /^(whsec_)?[A-Za-z0-9+/]{32,200}={0,2}$/,
        "Must be whsec_ and 24 bytes or more in Base64",
      )
      .optional(),
    label: { en: "Signing secret", zh: "签名密钥" },
    help: {
      en: "Leave it empty, and Corral makes one and shows it once.",
      zh: "留空则由 Corral 生成，且只显示一次。",
    },
    isSecret: true,
    generate: (): string => `whsec_${randomBytes(32).toString("base64")}`,
  },
  authorization: {
    schema: tokenSchema.optional(),
    label: { en: "Authorization header", zh: "Authorization 请求头" },
    help: {
      en: "Such as “Bearer …”, if the receiver asks for one.",
      zh: "如接收方需要，例如“Bearer …”。",
    },
    isSecret: true,
    isAdvanced: true,
  },
} as const satisfies Fields;
type Settings = SettingsOf<typeof fields>;

/** The statuses by which a receiver finds fault with what it was sent. */
const ABOUT_THE_BODY = [400, 413, 422];

const rejectionsSchema = z.object({
  rejected: z.array(
    z.object({
      id: z.union([z.string(), z.int().transform(String)]),
      reason: z.string().nullish(),
    }),
  ),
});

function post(access: Access<Settings>, id: string, body: string): Promise<Reply> {
  const { url, secret = "", authorization } = access.settings;
  const sentAt = new Date();
  return request(access, url, {
    method: "POST",
    body,
    headers: {
      "content-type": "application/json",
      "user-agent": "Corral",
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, sentAt, body),
      ...(authorization && { authorization }),
    },
  });
}

async function send(target: Target<Settings>, batch: Batch): Promise<Answer> {
  const reply = await post(target, batch.id, bodyOfBatch(target, batch));
  if (!reply.ok && !ABOUT_THE_BODY.includes(reply.status)) throw failureOf(reply);
  const listed = (reply.json as { rejected?: unknown } | undefined)?.rejected;
  // A receiver that says it rejected rows, but not which, has not accepted the batch.
  const { rejected = [] } =
    reply.ok && listed
      ? parseReply(reply, rejectionsSchema)
      : (rejectionsSchema.safeParse(reply.json).data ?? {});
  const reasons = new Map(rejected.map(({ id, reason }) => [id, reason || "Rejected"]));
  const named = batch.rows.flatMap(({ id }, index) => {
    const reason = reasons.get(id);
    return reason === undefined ? [] : { index, reason };
  });
  if (!reply.ok) throw new BadRows(describeReply(reply), named);
  const sent = new Set(batch.rows.map(({ id }) => id));
  const [stray, reason = ""] = [...reasons].find(([id]) => !sent.has(id)) ?? [];
  if (stray === undefined) return { rejected: named };
  // An ID in another case leaves open which row was meant, unless there is only one.
  if (batch.rows.some(({ id }) => id.toLowerCase() === stray.toLowerCase()))
    throw new BadRows(reason);
  throw new Unavailable("An unexpected reply: it rejects an ID that is not in the batch");
}

export const http: Platform = definePlatform({
  type: "http",
  name: { en: "HTTP", zh: "HTTP" },
  summary: {
    en: "Signed batches of those who entered, left or changed",
    zh: "按批推送进入、离开或变更的用户，并附签名",
  },
  fields,
  remedy: {
    en: "Check that the receiver has the same signing secret and authorization as the destination.",
    zh: "请确认接收方使用的签名密钥和授权信息与该目的地一致。",
  },
  presets: ["text", "csv"],
  idType: USER_ID_TYPE,
  remoteLabel: { en: "Name in each batch", zh: "每批数据中的人群名称" },
  async check(access) {
    const reply = await post(access, randomUUID(), bodyOfTest());
    if (!reply.ok) throw failureOf(reply);
  },
  sending: {
    kind: "rows",
    batchSize: 1000,
    isKeyed: true,
    open: async (target) => ({ send: (batch) => send(target, batch) }),
  },
});
