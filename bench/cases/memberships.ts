import { Agent, get } from "node:http";
import { text } from "node:stream/consumers";
import { raw } from "../../server/platform/warehouse/sql";
import { equals, type Setting, type Timings } from "../measure";
import { combine, RuleDealer } from "../rules";

const AUDIENCES = 200;
const CLIENTS = 8;
const SECONDS = { warming: 3, timed: 10 };
const USERS_ASKED = 200_000;
const USERS_CHECKED = 500;

/** Each client asks again as soon as it is answered. They run on the same cores as the server. */
async function underLoad({ corral }: Setting, nextPath: () => string): Promise<Timings> {
  const options = {
    agent: new Agent({ keepAlive: true }),
    headers: { authorization: `Bearer ${corral.key}` },
  };
  const ask = (path: string): Promise<string> =>
    new Promise((resolve, reject) => {
      get(corral.url + path, options, (response) => {
        if (response.statusCode === 200) resolve(text(response));
        else reject(new Error(`${path} answered ${response.statusCode}`));
      }).on("error", reject);
    });
  async function run(seconds: number): Promise<number[]> {
    const times: number[] = [];
    const end = performance.now() + seconds * 1000;
    async function client(): Promise<void> {
      for (let start = performance.now(); start < end; start = performance.now()) {
        await ask(nextPath());
        times.push(performance.now() - start);
      }
    }
    await Promise.all(Array.from({ length: CLIENTS }, client));
    return times;
  }

  await run(SECONDS.warming);
  const times = await run(SECONDS.timed);
  options.agent.destroy();
  return { corral: times, baselines: {}, perSecond: Math.round(times.length / SECONDS.timed) };
}

/** Which of 200 audiences a user is in, and whether in a given one, beside a route that does no work. */
export async function memberships(setting: Setting): Promise<Record<string, Timings>> {
  const { corral, baselines, users } = setting;
  const dealer = new RuleDealer("membership");
  const rules = Array.from({ length: AUDIENCES }, () =>
    combine("and", [dealer.condition("age", 3), dealer.condition("city", 4)]),
  );
  const audiences: string[] = [];
  for (const { node } of rules) audiences.push(await corral.saveAudience(node));

  const asked = await baselines.clickhouse.rows<{ id: string; holds: number[] }>(
    raw(`SELECT id, if(rowNumberInAllBlocks() < ${USERS_CHECKED}, [${rules.map((rule) => rule.where("ClickHouse"))}], []) AS holds
      FROM (SELECT * FROM baseline.users WHERE cityHash64(id) % ${users} < ${USERS_ASKED} ORDER BY cityHash64(id))`),
  );
  const checked = asked.filter(({ holds }) => holds.length > 0);
  const start = performance.now();
  const { results } = await corral.api.post<{ results: { audiences: string[] }[] }>(
    "/memberships",
    { ids: checked.map(({ id }) => id), audiences },
  );
  const first = { corral: [performance.now() - start], baselines: {} };
  equals(checked.map(({ holds }) => audiences.filter((_, index) => holds[index])))(
    results.map((result) => result.audiences),
  );

  let turn = 0;
  const nextId = (): string | undefined => asked[turn++ % asked.length]?.id;
  const measured = {
    "membership-first": first,
    membership: await underLoad(setting, () => `/api/v1/memberships?id=${nextId()}`),
    "membership-one": await underLoad(
      setting,
      () => `/api/v1/memberships/${audiences[turn % AUDIENCES]}?id=${nextId()}`,
    ),
    health: await underLoad(setting, () => "/api/health"),
  };
  for (const id of audiences) await corral.delete(`/audiences/${id}`);
  return measured;
}
