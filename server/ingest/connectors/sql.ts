import type { Stores } from "#kernel/stores";
import { SQL_CONNECTIONS } from "#shared/connections";
import { ClickhouseClient } from "./clickhouse";
import { MysqlClient } from "./mysql";
import { PostgresClient } from "./postgres";
import { type Access, explainFailure, readAccess } from "./read";
import type { Page, Query, SqlClient } from "./rows";

export type SqlAccess = Access<(typeof SQL_CONNECTIONS)[number]>;

export async function openSql(access: SqlAccess): Promise<SqlClient> {
  if (access.type === "clickhouse") return new ClickhouseClient(access);
  return access.type === "mysql" ? MysqlClient.open(access) : PostgresClient.open(access);
}

/** Closing the client is how its statement is given up. */
export async function withClient<Client extends Pick<SqlClient, "close">, Result>(
  access: Pick<Access, "name">,
  opening: Promise<Client>,
  signal: AbortSignal | undefined,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = await opening.catch(explainFailure(access));
  const close = (): Promise<void> => client.close().catch(() => {});
  signal?.addEventListener("abort", close);
  try {
    signal?.throwIfAborted();
    const result = await work(client);
    // An abort closes the client, so a result that came after one may be incomplete.
    signal?.throwIfAborted();
    return result;
  } catch (error) {
    signal?.throwIfAborted();
    return explainFailure(access)(error);
  } finally {
    signal?.removeEventListener("abort", close);
    await close();
  }
}

/** Hands each page to `take`, until that returns true. */
export async function runQuery(
  stores: Stores,
  connection: string,
  query: Query,
  signal: AbortSignal | undefined,
  take: (page: Page) => Promise<unknown> | unknown,
): Promise<void> {
  const access = await readAccess(stores, connection, SQL_CONNECTIONS);
  await withClient(access, openSql(access), signal, async (client) => {
    for await (const page of client.read(query)) {
      if ((await take(page)) === true) return;
    }
  });
}
