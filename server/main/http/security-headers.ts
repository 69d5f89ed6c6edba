import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { NONCE_HEADER } from "#shared/operations";

const POLICY_HEADER = "content-security-policy";

/** For every answer. Whatever is not a page may run and load nothing, should a browser open it. */
export function protectResponse(response: ServerResponse, overTls: boolean): void {
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader(POLICY_HEADER, "default-src 'none'; frame-ancestors 'none'");
  if (overTls) response.setHeader("strict-transport-security", "max-age=15552000");
}

/** A page runs only the scripts that carry this answer's nonce, and those that they load. */
export function protectPage(request: IncomingMessage, response: ServerResponse): void {
  const nonce = randomBytes(18).toString("base64");
  // React rebuilds stack traces with `eval` while pages are being developed.
  const whileDeveloping = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  const policy = [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${whileDeveloping}`,
    // Mantine, React Flow and ECharts all write style attributes, which cannot carry a nonce.
    "style-src 'self' 'unsafe-inline'",
    // Charts and the canvas are saved as pictures through data URLs.
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next takes the nonce for its own scripts from the request's policy.
  request.headers[POLICY_HEADER] = policy;
  request.headers[NONCE_HEADER] = nonce;
  response.setHeader(POLICY_HEADER, policy);
  response.setHeader("x-frame-options", "DENY");
  response.setHeader("referrer-policy", "same-origin");
}
