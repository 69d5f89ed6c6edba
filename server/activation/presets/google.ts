import { advertisingIds, emailAsGoogleReads, phone, unchanged } from "#engine/identifiers/forms";
import type { Preset } from "./define";

export const google: Preset = {
  key: "google",
  name: "Google Customer Match",
  container: { kind: "lines", extension: "csv", header: true },
  defaults: {
    mostMegabytes: null,
    minimum: 100,
    deviceCase: "usual",
    deviceHeader: "Mobile Device ID",
    userHeader: "User ID",
  },
  assumed: ["mostMegabytes", "deviceCase", "deviceHeader", "userHeader"],
  // A list holds one kind of ID: contact details, device IDs or user IDs.
  rowTypes: ["email", "phone"],
  types: ({ deviceCase, deviceHeader, userHeader }) => ({
    email: { normalise: emailAsGoogleReads, labels: { sha256: "Email", none: "Email" } },
    phone: { normalise: phone("e164"), labels: { sha256: "Phone", none: "Phone" } },
    ...advertisingIds(deviceCase, { none: deviceHeader }),
    user: { normalise: unchanged, labels: { none: userHeader } },
  }),
};
