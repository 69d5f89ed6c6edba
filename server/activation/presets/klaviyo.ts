import { email, phone } from "#engine/identifiers/forms";
import type { Preset } from "./define";

/** The file has no consent column, so it says nothing about who is subscribed. */
export const klaviyo: Preset = {
  key: "klaviyo",
  name: "Klaviyo",
  container: { kind: "lines", extension: "csv", header: true },
  defaults: { mostMegabytes: 50 },
  assumed: [],
  rowTypes: ["email", "phone"],
  types: () => ({
    email: { normalise: email, labels: { none: "Email Address" } },
    phone: { normalise: phone("e164"), labels: { none: "Phone Number" } },
  }),
};
