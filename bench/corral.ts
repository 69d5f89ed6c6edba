// A real `corral serve`, driven through its REST API alone.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Api } from "../server/main/cli/client/api";
import { uploadFile } from "../server/main/cli/client/transfer";
import { packageRoot } from "../server/platform/config/package-root";
import type { Memory, RuleCount } from "../server/shared/counts";
import type { ImportResult } from "../server/shared/imports";
import type { Job } from "../server/shared/jobs";
import type { RuleNode } from "../server/shared/rule";

export class Corral {
  private constructor(
    readonly process: ChildProcess,
    readonly url: string,
    readonly key: string,
    readonly api: Api,
    readonly hasNativeBitmaps: boolean,
  ) {}

  static async start(dataDirectory: string, env: Record<string, string> = {}): Promise<Corral> {
    const key = randomUUID();
    // Whatever workspace the caller's variables name, the benchmark must not write to it.
    const inherited = Object.entries(process.env).filter(
      ([name]) =>
        !/^(CORRAL_(?!WEB_DIR|LOG_LEVEL|NATIVE_BITMAPS)|CLICKHOUSE_|DATABASE_URL$)/.test(name),
    );
    const child = spawn(
      process.execPath,
      [
        join(packageRoot, "server/launcher/corral.mjs"),
        "serve",
        "--data",
        dataDirectory,
        "--port",
        "0",
      ],
      {
        env: {
          ...Object.fromEntries(inherited),
          ...env,
          NODE_ENV: "production",
          CORRAL_ADMIN_KEY: key,
        },
        stdio: ["ignore", "pipe", "inherit"],
      },
    );
    let hasNativeBitmaps = true;
    for await (const line of createInterface(child.stdout)) {
      if (line.startsWith("Bitmaps are worked out in JavaScript")) hasNativeBitmaps = false;
      const url = /ready at (\S+)/.exec(line)?.[1];
      if (url === undefined) continue;
      child.stdout.resume();
      return new Corral(child, url, key, new Api({ url, key }), hasNativeBitmaps);
    }
    throw new Error("Corral did not start");
  }

  async stop(): Promise<void> {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.process.kill();
    await once(this.process, "exit");
  }

  async resultOf<Result>({ jobId }: { jobId: string }): Promise<Result> {
    for (;;) {
      const job = await this.api.get<Job>(`/jobs/${jobId}?wait=60`);
      if (job.state === "succeeded") return job.result as Result;
      if (job.state !== "queued" && job.state !== "running") {
        throw new Error(job.error?.message ?? `The job was ${job.state}`);
      }
    }
  }

  /** Uploads the file, imports it and waits until it is published. */
  async import(path: string, options: object): Promise<ImportResult> {
    const upload = await uploadFile(this.api, path);
    return this.resultOf(
      await this.api.post("/imports/users", { ...options, uploadId: upload.id }),
    );
  }

  estimate(root: RuleNode): Promise<RuleCount> {
    return this.api.post("/estimate", { rule: { version: 1, root } });
  }

  async change<Result>(method: "PUT" | "PATCH", path: string, body: object): Promise<Result> {
    const payload = { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return json(await this.api.open(method, path, payload)) as Promise<Result>;
  }

  async delete(path: string): Promise<void> {
    await (await this.api.open("DELETE", path)).toArray();
  }

  /** Leaves Corral its stored tags, as the baselines keep their files in the page cache. */
  forgetResults(): Promise<void> {
    return this.delete("/estimate/cache?keepTags=true");
  }

  /** Waits until the stored tags are in memory, or as many as fit, and the identifiers are indexed. */
  async untilWarm(): Promise<void> {
    for (;;) {
      const { isLoading, isIndexing } = await this.api.get<Memory>("/memory");
      if (!isLoading && !isIndexing) return;
      await sleep(100);
    }
  }

  /** Returns the audience's ID. */
  async saveAudience(root: RuleNode): Promise<string> {
    const audience = { name: `Audience ${randomUUID()}`, rule: { version: 1, root } };
    return (await this.api.post<{ id: string }>("/audiences", audience)).id;
  }
}
