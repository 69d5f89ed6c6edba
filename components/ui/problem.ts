import type { Notice } from "@/server/shared/notices";

/** The notice in an application/problem+json body, for the few calls that do not go through tRPC. */
export function noticeInProblem(body: unknown): Notice | undefined {
  const { code, detail, params } = (body ?? {}) as Partial<Notice & { detail: string }>;
  return code && detail ? { code, message: detail, params: params ?? {} } : undefined;
}
