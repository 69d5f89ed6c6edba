import { z } from "zod";
import type { Fields, SettingsOf } from "../kit/define";
import { endpointField } from "../kit/endpoint";
import { tokenSchema } from "../kit/fields";

/** As text, because Tencent's IDs have 64 bits. */
const idSchema = z
  .string()
  .trim()
  .regex(/^[1-9]\d{0,18}$/, "Must be a number");

export const fields = {
  accountId: {
    schema: idSchema,
    label: { en: "Ad account ID", zh: "推广账号 ID" },
    isPlace: true,
    isAccount: true,
  },
  clientId: {
    schema: idSchema,
    label: { en: "App ID", zh: "应用 ID" },
    help: {
      en: "The client_id of a Marketing API app that has the right to manage audiences.",
      zh: "具有人群管理权限的 Marketing API 应用的 client_id。",
    },
  },
  clientSecret: {
    schema: tokenSchema,
    label: { en: "App secret", zh: "应用密钥" },
    isSecret: true,
  },
  refreshToken: {
    schema: tokenSchema,
    label: { en: "Refresh token", zh: "Refresh Token" },
    help: {
      en: "Corral gets its access tokens with it. It expires after 30 days without use.",
      zh: "Corral 用它获取 Access Token。连续 30 天未使用会过期。",
    },
    isSecret: true,
  },
  openAppId: {
    schema: z.string().trim().min(1).max(128).optional(),
    label: { en: "WeChat AppID", zh: "微信 AppID" },
    help: {
      en: "To send WeChat OpenIDs: the app that they belong to.",
      zh: "发送微信 OpenID 时需要：这些 OpenID 所属的应用。",
    },
    isAdvanced: true,
  },
  endpoint: endpointField("https://api.e.qq.com"),
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
