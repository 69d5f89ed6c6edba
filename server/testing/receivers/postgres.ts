import pg from "pg";
import { startPostgres } from "../services/postgres";
import { receivingTables } from "./tables";

/** A real PostgreSQL. */
export async function startPostgresReceiver(options?: Parameters<typeof startPostgres>[0]) {
  const service = await startPostgres(options);
  const { hostname: host, port, username: user, password } = new URL(service.url);
  const pool = new pg.Pool({ connectionString: service.url }).on("error", () => {});
  const rows = async (text: string, values?: unknown[]) => (await pool.query(text, values)).rows;
  const names = async (text: string) => (await rows(text)).map(({ name }) => name as string);
  await rows(`
    CREATE TABLE refused (id text);
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF NEW.id IN (SELECT id FROM refused) THEN RAISE '% is not welcome', NEW.id; END IF;
      RETURN NEW;
    END $$`);

  return receivingTables({
    settings: { type: "postgres", host, port: Number(port), database: "postgres", user, password },
    beginning: "LOCK TABLE",
    rows,
    listTables: () => names("SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'"),
    async refuse(ids) {
      await rows(
        "WITH gone AS (DELETE FROM refused) INSERT INTO refused SELECT unnest($1::text[])",
        [ids],
      );
      const bare = await names(`SELECT relname AS name FROM pg_class
        WHERE relkind = 'r' AND obj_description(oid, 'pg_class') LIKE 'Corral %' AND NOT relhastriggers`);
      for (const table of bare)
        await rows(
          `CREATE TRIGGER refuse BEFORE INSERT ON "${table}" FOR EACH ROW EXECUTE FUNCTION refuse()`,
        );
    },
    async stop() {
      await pool.end();
      await service.stop();
    },
  });
}
