import { advertisingIds, email, phone, unchanged } from "#engine/identifiers/forms";
import type { Preset } from "./define";

export const meta: Preset = {
  key: "meta",
  name: "Meta Custom Audiences",
  container: { kind: "lines", extension: "csv", header: true },
  defaults: { mostMegabytes: null, minimum: 100, userHeader: "extern_id" },
  assumed: ["mostMegabytes", "userHeader"],
  rowTypes: ["email", "phone", "idfa", "gaid", "user"],
  types: ({ userHeader }) => ({
    email: { normalise: email, labels: { sha256: "email" } },
    phone: { normalise: phone("digits"), labels: { sha256: "phone" } },
    ...advertisingIds("lower", { none: "madid" }),
    user: { normalise: unchanged, labels: { none: userHeader } },
  }),
};
