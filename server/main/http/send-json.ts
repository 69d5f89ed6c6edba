import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";

export const JSON_TYPE = "application/json";

/** Writes to the socket, because a `Response` and its stream are about a fifth of a membership request. */
export function sendJson(outgoing: ServerResponse, value: unknown): Response {
  const body = JSON.stringify(value);
  outgoing.writeHead(200, { "content-type": JSON_TYPE, "content-length": Buffer.byteLength(body) });
  outgoing.end(body);
  return RESPONSE_ALREADY_SENT;
}
