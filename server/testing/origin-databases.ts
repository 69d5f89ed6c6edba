// PostgreSQL and MariaDB as the origins of sources, behind one face.
import mysql from "mysql2/promise";
import pg from "pg";
import { startMariadb } from "./services/mariadb";
import { startPostgres } from "./services/postgres";

export type OriginDatabase = Awaited<ReturnType<typeof startOriginPostgres>>;

export async function startOriginPostgres() {
  const service = await startPostgres();
  const pool = new pg.Pool({ connectionString: service.url }).on("error", () => {});
  const { hostname: host, port, username: user, password } = new URL(service.url);
  return {
    /** For `POST /connections`. */
    connection: {
      name: "postgres",
      settings: { type: "postgres", host, port: Number(port), user, database: "postgres" },
      password,
    },
    run: async (text: string) => (await pool.query(text)).rows,
    stop: () => pool.end().then(service.stop),
  };
}

export async function startOriginMariadb(): Promise<OriginDatabase> {
  const service = await startMariadb();
  const pool = mysql.createPool({ ...service.options, multipleStatements: true });
  const { password, ...settings } = service.options;
  return {
    connection: { name: "mysql", settings: { type: "mysql", ...settings }, password },
    run: async (text) => (await pool.query(text))[0] as object[],
    stop: () => pool.end().then(service.stop),
  };
}
