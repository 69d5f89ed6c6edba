import { definePlatform, type Platform } from "../kit/define";
import { refuseOtherIds, refuseTogether } from "../kit/fit";
import { createAudience, listAudiences, readAudiences, readStatus } from "./audiences";
import { KEYS, sendMembers } from "./members";
import { fields } from "./settings";

export const meta: Platform = definePlatform({
  type: "meta",
  name: { en: "Meta", zh: "Meta" },
  summary: {
    en: "Custom Audiences for Facebook and Instagram ads",
    zh: "用于 Facebook 和 Instagram 广告的自定义受众",
  },
  fields,
  remedy: {
    en: "In Meta’s business settings, check that the system user can manage the ad account, make a new token with ads_management, and enter it in the destination.",
    zh: "请在 Meta 商务设置中确认系统用户可管理该广告账户，生成带 ads_management 权限的新口令，并填入该目的地。",
  },
  presets: ["meta"],
  idType: "email",
  remoteLabel: { en: "Custom Audience", zh: "自定义受众" },
  async check(access) {
    await readAudiences(access);
  },
  checkFit(_settings, format) {
    refuseOtherIds("Meta", format, KEYS);
    // Meta documents no schema that has a key twice.
    refuseTogether("Meta", format, (first, second) => KEYS[first]?.key === KEYS[second]?.key);
  },
  remotes: { list: listAudiences, create: createAudience, readStatus },
  sending: {
    kind: "rows",
    batchSize: 10_000,
    isKeyed: false,
    open: async (target) => ({ send: (batch) => sendMembers(target, batch) }),
  },
});
