import { advertisingId, imei, phone, unchanged } from "#engine/identifiers/forms";
import type { IdRule, Preset } from "./define";

function deviceLabels(name: string): IdRule["labels"] {
  return { md5: `HASH_${name}`, none: name, md5_sha256: `MD5_SHA256_${name}` };
}

/** The labels are the values of `user_id_type` at upload. */
export const tencent: Preset = {
  key: "tencent",
  name: "Tencent Ads",
  container: { kind: "lines", extension: "txt", zipped: true },
  defaults: { mostMegabytes: 100, minimum: 0, phoneForm: "national" },
  // Eleven digits is the rule for MD5. For SHA-256 none is published.
  assumed: ["minimum", "phoneForm"],
  types: ({ phoneForm }) => ({
    idfa: { normalise: advertisingId("upper"), labels: deviceLabels("IDFA") },
    imei: { normalise: imei, labels: deviceLabels("IMEI") },
    oaid: { normalise: unchanged, labels: deviceLabels("OAID") },
    phone: {
      normalise: phone(phoneForm),
      labels: { md5: "HASH_MOBILE_PHONE", sha256: "SHA256_MOBILE_PHONE" },
    },
    caid: { normalise: unchanged, labels: { none: "CAID" } },
    wechat_openid: { normalise: unchanged, labels: { none: "WX_OPENID" } },
  }),
};
