import { definePlatform, type Platform } from "../kit/define";
import { checkFit } from "./kinds";
import { checkAccess, createList, listLists, readStatus } from "./lists";
import { openSender } from "./members";
import { readReceipt } from "./receipts";
import { fields } from "./settings";

export const google: Platform = definePlatform({
  type: "google",
  name: { en: "Google Ads", zh: "Google Ads" },
  summary: {
    en: "Customer Match lists, through the Data Manager API",
    zh: "通过 Data Manager API 同步目标客户匹配名单",
  },
  fields,
  remedy: {
    en: "Check that the key still exists, that the Data Manager API is enabled in its Cloud project, and that the service account has the role Service Usage Consumer and access to the Google Ads account.",
    zh: "请确认密钥仍然有效，其 Cloud 项目已启用 Data Manager API，且服务账号拥有 Service Usage Consumer 角色和该 Google Ads 账号的访问权限。",
  },
  presets: ["google"],
  idType: "email",
  remoteLabel: { en: "Customer list", zh: "客户名单" },
  check: checkAccess,
  checkFit,
  remotes: { list: listLists, create: createList, readStatus },
  sending: {
    kind: "rows",
    batchSize: 10_000,
    isKeyed: false,
    open: openSender,
    receipts: { firstLookMs: 30 * 60_000, longestMs: 24 * 3_600_000, read: readReceipt },
  },
});
