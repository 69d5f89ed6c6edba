// A second set of synthetic users, with 200 tags of mixed sizes. Some are sparse, and some correlated.
import type { Shard } from "../server/platform/warehouse/shard";
import { writeOnce } from "./data-set";
import { userIdOf } from "./event-data";

export interface MixedTag {
  readonly key: string;
  readonly values: number;
  /** Whether its values follow Zipf's law. */
  readonly skewed: boolean;
  /** The share of the users who have a value. */
  readonly fill: number;
  /** Tags of one family agree, for most users, on how common a value they have. */
  readonly family: number | undefined;
}

const SIZES = [2, 2, 3, 5, 8, 12, 20, 50, 100, 300, 1000];
const SPARSE_FILLS = [0.01, 0.03, 0.1, 0.2, 0.5];
const FAMILIES = 7;
const AGREEMENT = 0.7;

/** A third are sparse, and a quarter belong to a family. */
export const MIXED_TAGS: readonly MixedTag[] = Array.from({ length: 200 }, (_, index) => {
  const values = SIZES[index % SIZES.length] ?? 2;
  return {
    key: `tag${index + 1}`,
    values,
    skewed: values > 10,
    fill: index % 3 === 2 ? (SPARSE_FILLS[index % SPARSE_FILLS.length] ?? 1) : 1,
    family: index % 4 === 3 ? index % FAMILIES : undefined,
  };
});

function uniform(salt: number): string {
  return `(bitShiftRight(intHash64(number * 1024 + ${salt}), 11) / ${2 ** 53})`;
}

function cellOf({ values, skewed, fill, family }: MixedTag, index: number): string {
  const own = uniform(4 * index + 1);
  const share =
    family === undefined
      ? own
      : `if(${uniform(4 * index + 2)} < ${AGREEMENT}, ${uniform(1000 + family)}, ${own})`;
  const value = `toString(toUInt32(${skewed ? `pow(${values + 1}, ${share})` : `1 + ${share} * ${values}`}))`;
  return fill === 1 ? value : `if(${uniform(4 * index + 3)} < ${fill}, ${value}, '')`;
}

export const MIXED_IMPORT_OPTIONS = {
  id: "id",
  kinds: MIXED_TAGS.map(({ key }) => ({ column: key, kind: "choice" })),
};

export function writeMixedUsers(engine: Shard, path: string, users: number): Promise<string> {
  const cells = MIXED_TAGS.map((tag, index) => `${cellOf(tag, index)} AS ${tag.key}`);
  const select = `SELECT ${userIdOf("number")} AS id, ${cells.join(", ")} FROM numbers_mt(${users})`;
  return writeOnce(engine, path, select);
}
