import { hash } from "node:crypto";
import { groupBy } from "es-toolkit";
import type { Transaction } from "#platform/db/types";
import type { RemoteKeys, Row } from "../../platforms/kit/define";

export function openKeys(db: Transaction, syncId: string): RemoteKeys {
  const digestOf = ({ ids }: Row): string =>
    hash("sha256", JSON.stringify([syncId, ids]), "base64url");
  return {
    async remember(rows, keysByRow) {
      const data = rows.flatMap((row, index) =>
        (keysByRow[index] ?? []).map((key) => ({ syncId, digest: digestOf(row), key })),
      );
      await db.syncKey.createMany({ data, skipDuplicates: true });
    },
    async recall(rows) {
      const digests = rows.map(digestOf);
      const found = await db.syncKey.findMany({ where: { syncId, digest: { in: digests } } });
      const byDigest = groupBy(found, ({ digest }) => digest);
      return digests.map((digest) => byDigest[digest]?.map(({ key }) => key) ?? []);
    },
    async forget(rows) {
      await db.syncKey.deleteMany({ where: { syncId, digest: { in: rows.map(digestOf) } } });
    },
  };
}
