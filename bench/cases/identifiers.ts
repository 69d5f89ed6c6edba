// Finding users by e-mail address: a file of them, and one at a time.
import { hash } from "node:crypto";
import { join } from "node:path";
import { raw } from "../../server/platform/warehouse/sql";
import type { FoundUsers } from "../../server/shared/users";
import { writeOnce } from "../data-set";
import { userIdOf } from "../event-data";
import { equals, noTimings, type Setting, type Timings, timed } from "../measure";
import { untilIdle } from "../memory";

const MOST_ROWS = 1_000_000;
const SEARCHES = 20;

/** The engine's spelling of `addressOf`. */
const ADDRESS = "concat('member.', number, '@example.com')";
const addressOf = (number: number): string => `member.${number}@example.com`;

const addressed = new WeakSet<Setting["corral"]>();

async function giveAddresses({ corral, baselines, directory, users }: Setting): Promise<void> {
  if (addressed.has(corral)) return;
  addressed.add(corral);
  console.error("Preparing the addresses…");
  const select = `SELECT ${userIdOf("number")} AS id, ${ADDRESS} AS email FROM numbers_mt(${users})`;
  const csv = await writeOnce(baselines.clickhouse, join(directory, "addresses.csv"), select);
  await corral.import(csv, { id: "id", identifiers: [{ type: "email", column: "email" }] });
}

/** The whole import of a million rows, of which every tenth is a stranger's, raw and then hashed. */
export async function matchByEmail(setting: Setting): Promise<Record<string, Timings>> {
  const { corral, baselines, directory, users } = setting;
  await giveAddresses(setting);
  const rows = Math.min(MOST_ROWS, users);
  const unmatched = Math.ceil(rows / 10);
  const numbers = `(SELECT if(n % 10 = 0, ${users} + n, n * ${Math.floor(users / rows)}) AS number
    FROM (SELECT number AS n FROM numbers(${rows})) ORDER BY intHash32(n))`;
  const forms = { match: `upper(${ADDRESS})`, "match-hashed": `lower(hex(SHA256(${ADDRESS})))` };
  const measured: Record<string, Timings> = {};
  for (const [name, mail] of Object.entries(forms)) {
    const select = `SELECT ${mail} AS mail, concat('l', number % 7) AS \`${name}\` FROM ${numbers}`;
    const csv = await writeOnce(baselines.clickhouse, join(directory, `${name}.csv`), select);
    await corral.untilWarm();
    await untilIdle(corral.process.pid);
    const timings = noTimings();
    const result = await timed(timings.corral, () =>
      corral.import(csv, { id: "mail", match: { type: "email" } }),
    );
    equals([rows - unmatched, unmatched, 0])([result.matched, result.unmatched, result.ambiguous]);
    measured[name] = timings;
  }
  return measured;
}

/** Also how long the indexes take after a load, during which a search scans. */
export async function findUser(setting: Setting): Promise<Record<string, Timings>> {
  const { corral, baselines, users } = setting;
  const [indexing, plain, hashed] = [noTimings(), noTimings(), noTimings()];
  addressed.delete(corral);
  await giveAddresses(setting);
  await timed(indexing.corral, () => corral.untilWarm());
  await untilIdle(corral.process.pid);
  for (let round = 0; round < SEARCHES; round++) {
    const number = Math.floor(((round + 0.5) * users) / SEARCHES);
    const address = addressOf(number);
    const expected = await baselines.clickhouse.rows(
      raw(`SELECT ${userIdOf(String(number))} AS id`),
    );
    for (const [timings, text] of [
      [plain, address],
      [hashed, hash("sha256", address)],
    ] as const) {
      const found = await timed(timings.corral, () =>
        corral.api.post<FoundUsers>("/users/search", { text }),
      );
      equals(expected)(found.users.map(({ id }) => ({ id })));
    }
  }
  return { "find-user": plain, "find-user-hashed": hashed, "find-user-indexing": indexing };
}
