import type { Transaction } from "#platform/db/types";
import { HASH_NAMES, hashedTypeKey, hashSchema } from "#shared/identifiers";

/**
 * Digests are kept in a twin of their type, so that a user can have an identifier both raw and hashed,
 * and importing one form leaves the other alone.
 */
export async function addMissingTwins(transaction: Transaction): Promise<void> {
  const types = await transaction.identifierType.findMany({ orderBy: { id: "asc" } });
  const data = types
    .filter(({ hash }) => hash === null)
    .flatMap(({ key, name }) =>
      hashSchema.options.map((hash) => ({
        key: hashedTypeKey(key, hash),
        name: `${name} (${HASH_NAMES[hash]})`,
        form: "lower",
        hash,
      })),
    )
    .filter((twin) => !types.some(({ key }) => key === twin.key));
  await transaction.identifierType.createMany({ data, skipDuplicates: true });
}
