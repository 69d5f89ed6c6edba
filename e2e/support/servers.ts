import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { corralEnvironment, untilReady } from "../../server/testing/bin";
import { LONG_LIVED } from "../../server/testing/node-flags";

export interface Server {
  url: string;
  setupLink?: string;
  /** Gives all that the server logged. */
  stop(): Promise<{ stderr: string }>;
}

/** The process that `host.mjs` runs in. It has one server at a time. */
export class Host {
  private readonly child: ChildProcess;
  private readonly ended: Promise<{ stderr: string }>;
  private log = "";
  /** The port stays the same from one server to the next, so that the browser's cache stays of use. */
  private port = "0";

  constructor() {
    this.child = fork(new URL("host.mjs", import.meta.url), {
      execArgv: LONG_LIVED,
      env: corralEnvironment(),
      silent: true,
    });
    this.child.stdout.setEncoding("utf8");
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.log += text;
    });
    this.ended = once(this.child, "exit").then(() => ({ stderr: this.log }));
  }

  async serve(data: string, demo: boolean): Promise<Server> {
    this.child.send({ data, demo, port: this.port });
    const address = await untilReady(this.child.stdout, this.ended);
    this.port = new URL(address.url).port;
    return { ...address, stop: () => this.stopServing() };
  }

  async close(): Promise<void> {
    if (this.child.connected) this.child.disconnect();
    await this.ended;
  }

  private async stopServing(): Promise<{ stderr: string }> {
    this.child.kill("SIGTERM");
    await Promise.race([once(this.child, "message"), this.ended]);
    const stderr = this.log;
    this.log = "";
    return { stderr };
  }
}
