import type { ValueList } from "../../server/shared/tags";
import { equals, rounds, type Setting, type Timings, timed } from "../measure";
import { RuleDealer } from "../rules";

const SHOWN = 50;

/** Typing from one to six characters into the search box of the tag with 3 million values. */
export async function valueSearch({ corral, baselines }: Setting): Promise<Timings> {
  const dealer = new RuleDealer("search");
  const searches = new Set<string>();
  const found: number[][] = [];
  const timings = await rounds(20, async ({ corral: times }) => {
    let text: string;
    do text = String(dealer.random()).slice(3, 4 + (searches.size % 6));
    while (searches.has(text));
    searches.add(text);
    const { values } = await timed(times, () =>
      corral.api.get<ValueList>(`/tags/topics/values?search=${text}&limit=${SHOWN}`),
    );
    found.push(...values.map(({ value, count }) => [searches.size, Number(value), count]));
  });

  const expected = await baselines.numbers(
    "ClickHouse",
    `SELECT search, topic, total
    FROM (SELECT arrayJoin(topics) AS topic, count() AS total FROM users GROUP BY topic)
    ARRAY JOIN range(1, ${searches.size + 1}) AS search
    WHERE position(toString(topic), ['${[...searches].join("', '")}'][search]) > 0
    ORDER BY search, total DESC, toString(topic) LIMIT ${SHOWN} BY search`,
  );
  equals(expected)(found);
  return timings;
}
