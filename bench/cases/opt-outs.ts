// How long a link keeps its consumer waiting, since every pull must honour the opt-outs of that moment.
import { ok } from "node:assert";
import { among, raw, type Sql, sql } from "../../server/platform/warehouse/sql";
import type { Link } from "../../server/shared/packages";
import { equals, noTimings, type Setting, type Timings, timed } from "../measure";
import { RuleDealer } from "../rules";
import { buildPackage, fingerprint, selectLines } from "./packages";

const ROUNDS = 5;
const MOST_LISTED = 50_000;

export async function pullsAmidOptOuts({
  corral,
  baselines,
  users,
}: Setting): Promise<Record<string, Timings>> {
  const rule = new RuleDealer("opt-outs").tenth();
  const isMember = raw(rule.where("ClickHouse"));
  const devicesOf = async (limit: number, where = sql`1`): Promise<string[]> => {
    const rows = await baselines.clickhouse.rows<{ device: string }>(
      sql`SELECT device FROM baseline.users WHERE ${where} ORDER BY device LIMIT ${limit}`,
    );
    return rows.map(({ device }) => device);
  };
  const changeList = async (action: string, ids: string[]): Promise<void> =>
    corral.resultOf(await corral.api.post("/suppressions", { action, idType: "gaid", ids }));

  const listed = await devicesOf(Math.min(MOST_LISTED, Math.ceil(users / 200)));
  const isSent = (): Sql => sql`${isMember} AND device NOT IN ${among("String", listed)}`;
  await changeList("add", listed);
  const audience = await corral.saveAudience(rule.node);
  const id = await buildPackage(corral, audience);
  const { url } = await corral.api.post<Link>(`/packages/${id}/links`);
  ok(url);

  const [afterOptOut, unchanged] = [noTimings(), noTimings()];
  for (let round = 0; round < ROUNDS; round++) {
    const leaving = await devicesOf(1, isSent());
    await changeList("add", leaving);
    listed.push(...leaving);
    const expected = await baselines.clickhouse.read(selectLines(isSent()), fingerprint);
    for (const timings of [afterOptOut, unchanged]) {
      const response = await timed(timings.corral, () => fetch(url));
      ok(response.body);
      equals(expected)(await fingerprint(response.body));
    }
  }

  await corral.delete(`/packages/${id}`);
  await corral.delete(`/audiences/${audience}`);
  await changeList("remove", listed);
  return { "link-pull": unchanged, "link-opt-out": afterOptOut };
}
