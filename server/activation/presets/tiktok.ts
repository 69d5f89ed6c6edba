import { advertisingIds, email, phone } from "#engine/identifiers/forms";
import type { Preset } from "./define";

export const tiktok: Preset = {
  key: "tiktok",
  name: "TikTok",
  container: { kind: "lines", extension: "csv", header: true },
  // TikTok's pages disagree about the plus. Its published digest is of the digits alone.
  defaults: { mostMegabytes: 1000, minimum: 1000, phoneForm: "digits" },
  assumed: ["phoneForm"],
  rowTypes: ["email", "phone", "idfa", "gaid"],
  types: ({ phoneForm }) => ({
    email: { normalise: email, labels: { sha256: "Email_SHA256", none: "Email" } },
    phone: { normalise: phone(phoneForm), labels: { sha256: "Phone_SHA256", none: "Phone" } },
    ...advertisingIds("lower", { sha256: "MAID_SHA256", md5: "MAID_MD5", none: "MAID" }),
  }),
};
