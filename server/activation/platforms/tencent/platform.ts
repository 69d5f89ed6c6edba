import type { Remote } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import type { Format } from "#shared/packages";
import { definePlatform, type Platform } from "../kit/define";
import { refuseTogether } from "../kit/fit";
import { checkAccess, createAudience, listAudiences, readStatus } from "./audiences";
import { needsOpenAppId, openSender, readReceipt } from "./files";
import { fields, type Settings } from "./settings";

const NAME = "Tencent Ads";
const LONGEST_NAME_BYTES = 32;

function nameFor(audienceName: string): string {
  const { read } = new TextEncoder().encodeInto(audienceName, new Uint8Array(LONGEST_NAME_BYTES));
  return audienceName.slice(0, read).trim();
}

/** The API takes every type and hashing that the preset does, but only one in a file. */
function checkFit(settings: Settings, format: Format, { id, name }: Remote): void {
  refuseTogether(NAME, format, () => true);
  if (needsOpenAppId(format) && !settings.openAppId) {
    const params = { platform: NAME, type: format.idType, setting: "openAppId" };
    throw new CorralError("fit.needsSetting", params);
  }
  const bytes = Buffer.byteLength(name);
  if (id === "" && bytes > LONGEST_NAME_BYTES) {
    const params = { platform: NAME, remote: name, bytes, most: LONGEST_NAME_BYTES };
    throw new CorralError("fit.longName", params);
  }
}

export const tencent: Platform = definePlatform({
  type: "tencent",
  name: { en: NAME, zh: "腾讯广告" },
  summary: {
    en: "Customer-file audiences, by phone, device or WeChat ID",
    zh: "按手机号、设备号或微信 ID 同步号码包人群",
  },
  fields,
  remedy: {
    en: "Check that the app may manage audiences, authorise it for the ad account again, and enter the new refresh token in the destination.",
    zh: "请确认应用具有人群管理权限，重新为该推广账号授权，并将新的 Refresh Token 填入该目的地。",
  },
  presets: ["tencent"],
  idType: "phone",
  remoteLabel: { en: "Custom audience", zh: "客户人群" },
  check: checkAccess,
  nameFor,
  checkFit,
  remotes: { list: listAudiences, create: createAudience, readStatus },
  sending: {
    kind: "rows",
    batchSize: 100_000,
    isKeyed: false,
    open: openSender,
    // Tencent does not say how long a file may take, so these times are Corral's guess.
    receipts: { firstLookMs: 5 * 60_000, longestMs: 24 * 3_600_000, read: readReceipt },
  },
});
