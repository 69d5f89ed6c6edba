import { type Notice, type NoticeCode, type NoticeParams, notice, noticeTexts } from "./notices";
import type { NoticeText } from "./notices/types";

/** A failure with a cause that a person can act on. Anything else that is thrown is a bug. */
export class CorralError extends Error {
  override readonly name = "CorralError";
  readonly notice: Notice;
  readonly status: number;

  constructor(
    readonly code: NoticeCode,
    params: NoticeParams = {},
    options: { node?: string; cause?: unknown } = {},
  ) {
    const described = notice(code, params, options.node);
    super(described.message, { cause: options.cause });
    this.notice = described;
    this.status = (noticeTexts[code] as NoticeText).status ?? 422;
  }
}

export function isCorralError(error: unknown): error is CorralError {
  return error instanceof Error && error.name === "CorralError";
}

/** Whether what was asked for is at fault, such as a broken rule, and not a store or Corral itself. */
export function isRefusal(error: unknown): error is CorralError {
  return isCorralError(error) && error.status < 500;
}
