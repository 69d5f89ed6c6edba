import { createReadStream, createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { raw, type Sql, sql } from "../../server/platform/warehouse/sql";
import { databaseOf } from "../baselines";
import type { Corral } from "../corral";
import { equals, rounds, type Setting, type Timings, timed, timesOf } from "../measure";
import { type Condition, RuleDealer } from "../rules";

const LINE_BYTES = 33;

/** Equal for the same lines in any order. Each line is a digest already, so its digits are simply summed. */
export async function fingerprint(chunks: AsyncIterable<Uint8Array>): Promise<object> {
  const sums = new Uint32Array(8);
  let lines = 0;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    let at = 0;
    for (; at + LINE_BYTES <= rest.length; at += LINE_BYTES, lines++) {
      for (let word = 0; word < sums.length; word++) {
        sums[word] = (sums[word] ?? 0) + rest.readUInt32LE(at + word * 4);
      }
    }
    rest = rest.subarray(at);
  }
  return { lines, sums, leftOver: rest.length };
}

/** What `buildPackage` must write for the users of the wide table who meet the condition. */
export function selectLines(condition: Sql, database = "baseline"): Sql {
  return sql`SELECT lower(hex(MD5(lower(device)))) FROM ${raw(database)}.users WHERE ${condition} FORMAT LineAsString`;
}

/** Returns the package's ID once its file is written. */
export async function buildPackage(corral: Corral, audience: string): Promise<string> {
  const request = { audience, idType: "gaid", hash: "md5" };
  const started = await corral.api.post<{ id: string; jobId: string }>("/packages", request);
  await corral.resultOf(started);
  return started.id;
}

function packages(setting: Setting, deal: () => Condition): Promise<Timings> {
  const { corral, baselines, directory } = setting;
  const path = join(directory, "package.txt");
  return rounds(5, async (timings) => {
    const rule = deal();
    const audience = await corral.saveAudience(rule.node);
    const id = await timed(timings.corral, () => buildPackage(corral, audience));
    const expected = await fingerprint(await corral.api.open("GET", `/packages/${id}/file`));
    await corral.delete(`/packages/${id}`);
    await corral.delete(`/audiences/${audience}`);

    for (const contender of ["ClickHouse", "ClickHouse sorted"] as const) {
      const statement = selectLines(raw(rule.where("ClickHouse")), databaseOf(contender));
      await timed(timesOf(timings, contender), () =>
        baselines.clickhouse.read(statement, (bytes) => pipeline(bytes, createWriteStream(path))),
      );
      equals(expected)(await fingerprint(createReadStream(path)));
      await rm(path);
    }
  });
}

export function packageOfATenth(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("package");
  return packages(setting, () => dealer.tenth());
}

export function complexPackage(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("package-complex");
  return packages(setting, () => dealer.complex());
}
