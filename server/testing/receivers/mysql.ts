import { randomUUID } from "node:crypto";
import mysql from "mysql2/promise";
import { startMariadb } from "../services/mariadb";
import { receivingTables } from "./tables";

/** A real MariaDB or MySQL. Its own default is to cut what does not fit, and to have no transactions. */
export async function startMysqlReceiver(options?: Parameters<typeof startMariadb>[0]) {
  const settings = ["--sql-mode=ANSI_QUOTES", "--default-storage-engine=MyISAM"];
  const service = await startMariadb({ settings, ...options });
  const pool = mysql.createPool({
    ...service.options,
    allowPublicKeyRetrieval: true,
    dateStrings: true,
    jsonStrings: true,
  });
  const rows = async (text: string, values?: unknown[]) =>
    (await pool.query(text, values))[0] as Record<string, unknown>[];
  const listTables = async (condition = "TRUE") => {
    const found = await rows(`SELECT table_name AS name FROM information_schema.tables
      WHERE table_schema = DATABASE() AND ${condition}`);
    return found.map(({ name }) => name as string);
  };
  // In InnoDB, a trigger's reading of it would lock it until Corral commits.
  await rows("CREATE TABLE refused (id blob) ENGINE = MyISAM");
  let held: string[] = [];

  return receivingTables({
    settings: { type: "mysql", ...service.options },
    beginning: "START TRANSACTION",
    rows,
    listTables,
    async refuse(ids) {
      for (const id of ids.filter((own) => !held.includes(own)))
        await rows("INSERT INTO refused VALUES (?)", [id]);
      await rows("DELETE FROM refused WHERE id NOT IN (?)", [["", ...ids]]);
      held = ids;
      const bare = await listTables(`table_comment LIKE 'Corral %'
        AND table_name NOT IN (SELECT event_object_table FROM information_schema.triggers)`);
      for (const table of bare) {
        await rows(`CREATE TRIGGER "${randomUUID()}" BEFORE INSERT ON "${table}" FOR EACH ROW
          IF EXISTS (SELECT 1 FROM refused WHERE id = CAST(NEW.id AS BINARY))
          THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'The ID is not welcome'; END IF`);
      }
    },
    async stop() {
      await pool.end();
      await service.stop();
    },
  });
}
