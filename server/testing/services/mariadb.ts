import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import mysql from "mysql2/promise";
import { freePort } from "#platform/warehouse/embedded/free-port";
import { findOnPath, requireProgram } from "../../launcher/programs.mjs";
import { startService } from "../service";

export const program = {
  binary: "mariadbd",
  debian: "mariadb-server",
  folders: () => ["/usr/sbin"],
};

/** With a binary log of rows, and the database `shop`. CORRAL_TEST_MYSQLD names a MySQL to use in its place. */
export async function startMariadb() {
  const mysqld = process.env.CORRAL_TEST_MYSQLD;
  const [port, password] = [await freePort(), randomUUID()];
  const options = { host: "127.0.0.1", port, user: "corral", password, database: "shop" };
  const service = await startService({
    unprivileged: true,
    async command(directory, spawning) {
      const common = [
        "--no-defaults",
        `--datadir=${directory}/data`,
        "--loose-innodb-log-file-size=8M",
      ];
      const install = mysqld ?? findOnPath("mariadb-install-db") ?? "mariadb-install-db";
      execFileSync(install, [...common, mysqld ? "--initialize-insecure" : "--skip-test-db"], {
        ...spawning,
        stdio: "pipe",
      });
      const account = "corral@'127.0.0.1'";
      await writeFile(
        join(directory, "first.sql"),
        `CREATE DATABASE shop CHARACTER SET utf8mb4;\nCREATE USER ${account} IDENTIFIED BY '${password}';\nGRANT ALL ON *.* TO ${account} WITH GRANT OPTION;\n`,
      );
      return [
        mysqld ?? requireProgram(program),
        ...common,
        "--bind-address=127.0.0.1",
        `--port=${port}`,
        `--socket=${directory}/socket`,
        "--skip-name-resolve",
        "--log-bin=log",
        "--binlog-format=ROW",
        "--server-id=1",
        "--loose-mysqlx=OFF",
        // A time zone other than UTC shows whether anything depends on the server's.
        "--default-time-zone=+08:00",
        `--init-file=${directory}/first.sql`,
      ];
    },
    probe: async () =>
      (await mysql.createConnection({ ...options, allowPublicKeyRetrieval: true })).end(),
  });
  return { ...service, options };
}
