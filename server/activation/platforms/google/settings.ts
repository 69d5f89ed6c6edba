import { z } from "zod";
import type { Fields, SettingsOf } from "../kit/define";
import { endpointField } from "../kit/endpoint";
import { keyFileSchema } from "./key-file";

const customerIdSchema = z
  .string()
  .trim()
  .regex(/^\d{3}[- ]?\d{3}[- ]?\d{4}$/, "Must be ten digits, such as 123-456-7890");

const appIdSchema = z.string().trim().min(1).max(200).optional();

export const fields = {
  accountId: {
    schema: customerIdSchema,
    label: { en: "Google Ads customer ID", zh: "Google Ads 客户 ID" },
    help: { en: "Such as 123-456-7890.", zh: "例如 123-456-7890。" },
    isPlace: true,
    isAccount: true,
  },
  managerId: {
    schema: customerIdSchema.optional(),
    label: { en: "Manager account ID", zh: "经理账号 ID" },
    help: {
      en: "Only if the service account has its access through a manager account.",
      zh: "仅当服务账号通过经理账号获得访问权限时填写。",
    },
  },
  keyFile: {
    schema: keyFileSchema,
    label: { en: "Service account key", zh: "服务账号密钥" },
    help: {
      en: "The whole JSON file. Its Cloud project must have the Data Manager API enabled.",
      zh: "请粘贴完整的 JSON 文件。其 Cloud 项目须已启用 Data Manager API。",
    },
    isSecret: true,
    isLong: true,
  },
  consent: {
    schema: z.enum(["unstated", "granted"]).default("unstated"),
    label: { en: "Members’ consent", zh: "成员的同意情况" },
    help: {
      en: "Google drops members in the EEA unless consent is granted. Say so only if the preset’s consent rule makes it true of everyone.",
      zh: "未声明已获同意时，Google 会丢弃欧洲经济区的成员。仅当预设的同意规则能保证每位成员均已同意时才可声明。",
    },
    choices: {
      unstated: { en: "Not stated", zh: "不声明" },
      granted: {
        en: "Granted, for the use of their data and for personalised ads",
        zh: "已同意将其数据用于广告及个性化广告",
      },
    },
    callsForResend: true,
  },
  acceptsTerms: {
    schema: z.boolean().refine(Boolean, "Google takes no members until the terms are accepted"),
    label: {
      en: "We accept Google’s Customer Match terms",
      zh: "我们接受 Google 的目标客户匹配条款",
    },
    help: {
      en: "Corral tells Google so with each batch of members that it adds.",
      zh: "Corral 每次添加成员时都会向 Google 作此声明。",
    },
  },
  iosAppId: {
    schema: appIdSchema,
    label: { en: "iOS app ID", zh: "iOS 应用 ID" },
    help: {
      en: "To make a list of IDFAs: the App Store number of the app that collected them.",
      zh: "新建 IDFA 名单时需要：采集这些 ID 的应用在 App Store 中的编号。",
    },
    isAdvanced: true,
  },
  androidAppId: {
    schema: appIdSchema,
    label: { en: "Android app ID", zh: "Android 应用 ID" },
    help: {
      en: "To make a list of GAIDs: the package name of the app that collected them.",
      zh: "新建 GAID 名单时需要：采集这些 ID 的应用的包名。",
    },
    isAdvanced: true,
  },
  endpoint: endpointField("https://datamanager.googleapis.com"),
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;

export function digitsOf(customerId: string): string {
  return customerId.replace(/\D/g, "");
}
