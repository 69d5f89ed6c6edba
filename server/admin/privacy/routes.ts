import { defineStreamRoute } from "../../kernel/procedure/stream-route";
import { uploadRoute } from "../../kernel/uploads/routes";

/** A key that handles privacy requests need not be allowed to import. */
export const privacyUploadRoute = defineStreamRoute({
  ...uploadRoute,
  path: "/privacy/uploads",
  scope: "privacy:write",
  summary: "Upload IDs to erase or suppress, as the request's body",
});
