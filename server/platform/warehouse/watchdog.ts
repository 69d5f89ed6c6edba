import type { ClickHouseClient } from "@clickhouse/client";

/**
 * A server that hangs, or whose host has gone, closes no connection, and a sound statement can take
 * hours. So while one is slow, the server is asked for a sign of life. Any answer is one, even an error.
 */
export class Watchdog {
  private asking: Promise<boolean> | undefined;

  /** `client` must have connections of its own, or the question would queue behind the statements. */
  constructor(
    private readonly client: ClickHouseClient,
    private readonly patienceMs: number,
  ) {}

  /** Watches until the returned function is called. */
  watch(onSilence: () => void): () => void {
    let isWatching = true;
    const timer = setInterval(async () => {
      this.asking ??= this.isSilent().finally(() => {
        this.asking = undefined;
      });
      if ((await this.asking) && isWatching) onSilence();
    }, this.patienceMs);
    return () => {
      isWatching = false;
      clearInterval(timer);
    };
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async isSilent(): Promise<boolean> {
    const deadline = AbortSignal.timeout(this.patienceMs);
    await this.client.ping({ select: true, abort_signal: deadline });
    return deadline.aborted;
  }
}
