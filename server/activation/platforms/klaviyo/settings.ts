import { z } from "zod";
import type { Fields, SettingsOf } from "../kit/define";
import { endpointField } from "../kit/endpoint";
import { tokenSchema } from "../kit/fields";

export const fields = {
  apiKey: {
    schema: tokenSchema,
    label: { en: "Private API key", zh: "私有 API 密钥" },
    help: {
      en: "With full access to lists and profiles, and none to subscriptions.",
      zh: "须有列表和档案的读写权限，请勿授予订阅权限。",
    },
    isSecret: true,
  },
  createsProfiles: {
    schema: z.boolean().default(false),
    label: { en: "Create missing profiles", zh: "创建缺失的档案" },
    help: {
      en: "Corral never subscribes anyone, but Klaviyo can mail a profile that has never subscribed. While this is off, members join the list once they have a profile.",
      zh: "Corral 不会为任何人订阅，但 Klaviyo 可以向从未订阅的档案发送邮件。关闭时，成员在拥有档案后才会加入列表。",
    },
  },
  endpoint: endpointField("https://a.klaviyo.com"),
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
