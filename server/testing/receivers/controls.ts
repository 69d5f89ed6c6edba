// The levers that the stand-ins for vendors' APIs share.
import type { MiddlewareHandler } from "hono";
import type { Receiver } from "./receiver";

interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: Record<string, string>;
  readonly text: string;
}

export function createControls() {
  const windows = new Map<string, { endsAt: number; used: number }>();
  let throttles = 0;

  const controls = {
    calls: [] as Call[],
    /** What it returns is the answer, in place of the usual one. */
    answer: undefined as ((call: Call) => Response | undefined) | undefined,
    /** Whether the documented rates are enforced. They go by `now`, which a test can replace. */
    limitsRates: false,
    now: (): number => Date.now(),
    refused: new Set<string>(),
    throttle(requests: number) {
      throttles = requests;
    },
    onChange: undefined as Receiver["onChange"],
    violations: [] as string[],
  };

  const record: MiddlewareHandler = async ({ req }, next) => {
    const text = Buffer.from(await req.arrayBuffer()).toString();
    const call = { method: req.method, url: new URL(req.url), headers: req.header(), text };
    controls.calls.push(call);
    return controls.answer?.(call) ?? next();
  };

  /** Counts against a limit of `most` in `seconds`. Gives the seconds to wait, or 0 if there was room. */
  function spend(limit: string, most: number, seconds: number, cost = 1): number {
    if (!controls.limitsRates) return 0;
    const now = controls.now();
    const open = windows.get(limit);
    const window = open && open.endsAt > now ? open : { endsAt: now + seconds * 1000, used: 0 };
    windows.set(limit, window);
    window.used += cost;
    return window.used > most ? Math.ceil((window.endsAt - now) / 1000) : 0;
  }

  return { controls, record, spend, isThrottled: (): boolean => throttles-- > 0 };
}

/** Thrown anywhere in a stand-in, it ends the request with the platform's error. */
export class Refusal extends Error {
  constructor(readonly response: Response) {
    super("Refused");
  }
}

/** For Hono's `onError`. A request that the stand-in could not even read counts as a violation. */
export function answerErrors(violations: string[]) {
  return (error: Error): Response => {
    if (error instanceof Refusal) return error.response;
    violations.push(String(error));
    return new Response(String(error), { status: 400 });
  };
}
