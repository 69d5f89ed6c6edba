import { CorralError } from "#shared/errors";
import type { NoticeCode, NoticeParams } from "#shared/notices";
import { Prisma } from "./generated/client";

const UNIQUE_VIOLATION = "P2002";

/** For a `catch`: says in Corral's words that a unique name is taken. */
export function refuseTaken(code: NoticeCode, params: NoticeParams): (cause: unknown) => never {
  return (cause) => {
    const isTaken =
      cause instanceof Prisma.PrismaClientKnownRequestError && cause.code === UNIQUE_VIOLATION;
    throw isTaken ? new CorralError(code, params, { cause }) : cause;
  };
}
