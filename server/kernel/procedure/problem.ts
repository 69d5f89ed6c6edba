import { STATUS_CODES } from "node:http";
import { z } from "zod";
import type { CorralError } from "#shared/errors";
import { noticeSchema } from "#shared/notices";

export const PROBLEM_TYPE = "application/problem+json";

/** An error as RFC 9457 describes it. */
export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    detail: z.string().describe("The cause, in English"),
    code: z.string().describe("Names the cause for programs; the wording of `detail` may change"),
    params: noticeSchema.shape.params,
    node: noticeSchema.shape.node,
  })
  .meta({ id: "Problem" });
export type Problem = z.infer<typeof problemSchema>;

export function problemResponse(
  { status, notice: { message, ...cause } }: CorralError,
  headers: Record<string, string> = {},
): Response {
  const problem: Problem = {
    title: STATUS_CODES[status] ?? "Error",
    status,
    detail: message,
    ...cause,
  };
  return new Response(JSON.stringify(problem), {
    status,
    headers: {
      "content-type": PROBLEM_TYPE,
      ...(status === 401 && { "www-authenticate": "Bearer" }),
      ...(cause.code === "request.tooMany" && { "retry-after": "1" }),
      ...headers,
    },
  });
}
