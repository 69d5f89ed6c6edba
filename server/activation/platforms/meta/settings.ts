import { z } from "zod";
import type { Fields, SettingsOf } from "../kit/define";
import { endpointField } from "../kit/endpoint";
import { tokenSchema } from "../kit/fields";

export const fields = {
  accountId: {
    schema: z
      .string()
      .trim()
      .regex(/^(act_)?\d{1,20}$/, "Must be digits, with or without act_"),
    label: { en: "Ad account ID", zh: "广告账户 ID" },
    isPlace: true,
    isAccount: true,
  },
  accessToken: {
    schema: tokenSchema,
    label: { en: "Access token", zh: "访问口令" },
    help: {
      en: "Of a system user who can manage the ad account, with the permission ads_management.",
      zh: "请使用可管理该广告账户的系统用户的口令，并授予 ads_management 权限。",
    },
    isSecret: true,
  },
  limitedDataUse: {
    schema: z.boolean().default(false),
    label: { en: "Limited Data Use", zh: "限制数据使用" },
    help: {
      en: "Asks Meta to limit its use of the members, under the privacy laws of US states.",
      zh: "要求 Meta 依据美国各州的隐私法，限制使用成员数据。",
    },
    callsForResend: true,
  },
  appSecret: {
    schema: tokenSchema.optional(),
    label: { en: "App secret", zh: "应用密钥" },
    help: {
      en: "Only if the app has “Require app secret” on.",
      zh: "仅当应用开启了“需要应用密钥”时填写。",
    },
    isSecret: true,
    isAdvanced: true,
  },
  endpoint: endpointField("https://graph.facebook.com"),
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
