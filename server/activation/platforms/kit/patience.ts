import { Unavailable } from "./failures";

/** How long a server may keep silent when it has little to do. */
export const SILENCE_MS = 60_000;
/** How long tidying up may hold up a run that has failed or was stopped. */
export const TIDYING_MS = 5000;

/** For a client that takes no signal. It only stops waiting, so the caller has to close the connection. */
export function within<Answer>(
  limitMs: number,
  work: Promise<Answer>,
  signal?: AbortSignal,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    function fail(reason: unknown): void {
      release();
      reject(reason);
    }
    const stop = (): void => fail(signal?.reason);
    const giveUp = (): void => fail(new Unavailable(`No answer for ${limitMs / 1000} seconds`));
    const timer = setTimeout(giveUp, limitMs);
    function release(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    }
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    work.then(resolve, reject).finally(release);
  });
}

/** A failure to connect to a name with several addresses has a code but no message. */
export function reasonOf(error: unknown): string {
  const { message, code, name } = error as NodeJS.ErrnoException;
  return message || code || name;
}
