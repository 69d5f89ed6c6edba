import { definePlatform, type Platform } from "../kit/define";
import { refuseOtherIds } from "../kit/fit";
import { BATCH_SIZE, checkAccess, createList, listLists, sendMembers } from "./lists";
import { ATTRIBUTES } from "./profiles";
import { fields } from "./settings";

export const klaviyo: Platform = definePlatform({
  type: "klaviyo",
  name: { en: "Klaviyo", zh: "Klaviyo" },
  summary: {
    en: "Who is on a list, without changing anyone’s subscription",
    zh: "同步列表成员，不改变任何人的订阅状态",
  },
  fields,
  remedy: {
    en: "In Klaviyo’s settings, make a private API key with full access to lists and profiles, and enter it in the destination.",
    zh: "请在 Klaviyo 设置中创建具有列表和档案读写权限的私有 API 密钥，并填入该目的地。",
  },
  presets: ["klaviyo"],
  idType: "email",
  remoteLabel: { en: "List", zh: "列表" },
  check: checkAccess,
  checkFit: (_settings, format) => refuseOtherIds("Klaviyo", format, ATTRIBUTES),
  remotes: { list: listLists, create: createList },
  sending: {
    kind: "rows",
    batchSize: BATCH_SIZE,
    isKeyed: false,
    open: async (target) => ({ send: (batch) => sendMembers(target, batch) }),
  },
});
