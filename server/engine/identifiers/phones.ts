import { once } from "node:events";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Worker } from "node:worker_threads";
import { type CountryCode, isSupportedCountry } from "libphonenumber-js";
import { packageRoot } from "#platform/config/package-root";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Workbench } from "../layers/workbench";
import type { PhoneRequest } from "./phones.worker";

const NUMBERS_PER_MESSAGE = 50_000;

export function requireCountry(code: string): CountryCode {
  const country = code.toUpperCase();
  if (!isSupportedCountry(country))
    throw new CorralError("workspace.unknownCountry", { country: code });
  return country;
}

/** Already E.164. A zero soon after the plus may be a trunk prefix, which only the library can judge. */
export const PLAIN_PHONE = /^[+][1-9]{4}[0-9]{5,11}$/;

function isPlain(number: Sql): Sql {
  return sql`match(${number}, ${PLAIN_PHONE.source})`;
}

/** Turns phone numbers into E.164, which SQL cannot do, in a worker thread and one batch at a time. */
export class PhoneParser {
  private worker: Worker | undefined;
  private readonly table: Sql;
  unreadable = { count: 0, example: "" };

  constructor(
    private readonly bench: Workbench,
    private readonly country: CountryCode | undefined,
  ) {
    this.table = bench.table("phones");
  }

  /** Parses what `numbers` lists for the rows of `source`, and returns SQL for their canonical forms. */
  async parse(numbers: Sql, source: Sql): Promise<Sql> {
    await this.bench.run(sql`DROP TABLE IF EXISTS ${this.table} SYNC`);
    await this.bench.run(
      sql`CREATE TABLE ${this.table} (number String, canonical String) ENGINE = Join(ANY, LEFT, number)`,
    );
    const batches = await this.bench.rows<{ numbers: string }>(sql`
      SELECT arrayStringConcat(groupArray(number), '\\n') AS numbers
      FROM (SELECT DISTINCT arrayJoin(${numbers}) AS number FROM ${source} WHERE NOT ${isPlain(sql`number`)})
      GROUP BY intDiv(rowNumberInAllBlocks(), ${NUMBERS_PER_MESSAGE})`);
    for (const batch of batches) await this.store(batch.numbers);
    return sql`arrayMap(number -> if(${isPlain(sql`number`)}, number, joinGet('${this.table}', 'canonical', number)), ${numbers})`;
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private async store(numbers: string): Promise<void> {
    this.worker ??= new Worker(join(packageRoot, "dist/phones.worker.js"));
    this.worker.postMessage({ numbers, country: this.country } satisfies PhoneRequest);
    const [canonical] = (await once(this.worker, "message", { signal: this.bench.signal })) as [
      string[],
    ];

    const pairs = numbers
      .split("\n")
      .map((number, index) => [number, canonical[index] ?? ""] as const);
    for (const [number] of pairs.filter(([, parsed]) => parsed === "")) {
      this.unreadable = {
        count: this.unreadable.count + 1,
        example: this.unreadable.example || number,
      };
    }
    await this.bench.stores.warehouse.home.write(
      sql`INSERT INTO ${this.table} FORMAT JSONCompactEachRow`,
      Readable.from(Buffer.from(pairs.map((pair) => JSON.stringify(pair)).join("\n")), {
        objectMode: false,
      }),
      this.bench.options,
    );
  }
}
