import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { log } from "#platform/runtime/log";
import { CorralError, isCorralError } from "#shared/errors";

const REPORTED_ISSUES = 5;
const CALLER_FAULTS = new Set([
  "BAD_REQUEST",
  "PARSE_ERROR",
  "NOT_FOUND",
  "METHOD_NOT_SUPPORTED",
  "UNSUPPORTED_MEDIA_TYPE",
]);
const POSTGRES_REFUSED_TEXT = /invalid byte sequence for encoding|unsupported Unicode escape/;

export function invalidRequest({ issues }: z.ZodError): CorralError {
  const reasons = issues
    .slice(0, REPORTED_ISSUES)
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message));
  return new CorralError("request.invalid", { reason: reasons.join("; ") });
}

/**
 * What to tell the caller about anything that was thrown, for tRPC and REST alike.
 * The unexpected is logged, and none of it is passed on.
 */
export function describeFailure(error: unknown): CorralError {
  const cause = error instanceof TRPCError ? (error.cause ?? error) : error;
  if (isCorralError(cause)) {
    return cause;
  }
  if (error instanceof TRPCError && CALLER_FAULTS.has(error.code)) {
    return cause instanceof z.ZodError
      ? invalidRequest(cause)
      : new CorralError("request.invalid", { reason: error.message });
  }
  if (cause instanceof Error && POSTGRES_REFUSED_TEXT.test(cause.message)) {
    return new CorralError("request.unstorableText");
  }
  log.error({ err: cause }, "A request failed");
  return new CorralError("internal");
}
