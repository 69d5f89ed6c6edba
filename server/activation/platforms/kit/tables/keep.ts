// Keeps a table of members in step, in one transaction for each run. It touches no table without Corral's mark.

import type { Remote } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Access, Answer, Batch, Fields, Platform, Rejection, Target } from "../define";
import { BadRows } from "../failures";
import type { Database, Dialect, Member } from "./database";
import {
  checkKind,
  checkLayout,
  columnsOf,
  kindOf,
  markOf,
  tableNameFor,
  toMember,
  toRemote,
} from "./layout";

const BATCH_SIZE = 10_000;

type Layout = Pick<Target, "format" | "columns">;

/** Undefined if the name is free. */
async function findOwnTable(database: Database, table: string): Promise<Remote | undefined> {
  const found = (await database.findTables(table)).find(({ name }) => name === table);
  const remote = found && toRemote(found);
  if (found && !remote) throw new CorralError("memberTable.foreign", { table });
  return remote;
}

async function makeTable(database: Database, layout: Layout, table: string): Promise<Remote> {
  const known = await findOwnTable(database, table);
  if (known) return known;
  const kind = kindOf(layout.format);
  await database.createTable(table, columnsOf(layout), markOf(table, kind));
  return { id: table, name: table, kind };
}

async function beginRun(
  database: Database,
  platform: string,
  target: Layout & Pick<Target, "remote">,
  startsAfresh: boolean,
): Promise<void> {
  const table = target.remote.id;
  async function requireOwn(): Promise<void> {
    const remote = await findOwnTable(database, table);
    if (!remote) throw new CorralError("memberTable.gone", { table });
    checkKind(platform, target.format, remote);
  }
  if (startsAfresh) await makeTable(database, target, table);
  await requireOwn();

  const misfits = await database.findMisfits(table, columnsOf(target));
  const [misfit] = misfits;
  if (misfit && !startsAfresh)
    throw new CorralError("memberTable.otherColumns", { table, column: misfit.name });
  // Within the transaction this would shut readers out until the commit, or in MySQL end it.
  if (misfit) await database.remakeColumns(table, misfits);

  await database.begin(table);
  // Until it was locked, another table could have taken its name.
  await requireOwn();
  // Unlike TRUNCATE, this lets readers see the old members until the commit.
  if (startsAfresh) await database.deleteAll(table);
}

async function sendBatch(
  database: Database,
  target: Layout & Pick<Target, "remote">,
  { action, rows }: Batch,
): Promise<Answer> {
  const columns = columnsOf(target);
  const members: Member[] = [];
  const rejected: Rejection[] = [];
  for (const [index, row] of rows.entries()) {
    const member = action === "remove" ? { id: row.id, cells: [] } : toMember(target.format, row);
    const reason = database.findFault(columns, member);
    if (reason === undefined) members.push(member);
    // An ID that the table cannot hold is not in it, so it counts as removed.
    else if (action !== "remove") rejected.push({ index, reason });
  }
  if (members.length === 0) return { rejected };

  await database.run("SAVEPOINT batch");
  try {
    const table = target.remote.id;
    if (action === "remove")
      await database.delete(
        table,
        members.map(({ id }) => id),
      );
    else await database.upsert(table, columns, members);
  } catch (error) {
    if (error instanceof BadRows) {
      await database.run("ROLLBACK TO SAVEPOINT batch");
      await database.run("RELEASE SAVEPOINT batch");
    }
    throw error;
  }
  await database.run("RELEASE SAVEPOINT batch");
  return { rejected };
}

/** All of a platform but its type, its name and its settings. */
export function keepingTables<Settings>(
  dialect: Dialect<Settings>,
): Omit<Platform<Fields, Settings>, "type" | "name" | "fields"> {
  async function using<Found>(
    access: Access<Settings>,
    work: (database: Database) => Promise<Found>,
  ): Promise<Found> {
    const database = await dialect.connect(access);
    return work(database).finally(() => database.close());
  }

  return {
    summary: {
      en: "A table of members with chosen tags, changed in one transaction",
      zh: "维护一张带有所选标签的成员表，每次在一个事务中更新",
    },
    remedy: {
      en: "Check the user and the password, and that the user may create tables, and read and change those.",
      zh: "请检查用户名和密码，并确认该用户有权创建表，以及读取和修改这些表。",
    },
    presets: ["text", "csv"],
    idType: USER_ID_TYPE,
    remoteLabel: { en: "Table", zh: "表" },
    nameFor: tableNameFor,
    check: (access) => using(access, (database) => database.checkRights()),
    checkFit: (_settings, format, remote) => checkLayout(dialect, format, remote),
    remotes: {
      list: (access) =>
        using(access, async (database) =>
          (await database.findTables()).flatMap((table) => toRemote(table) ?? []),
        ),
      create: (target, name) => using(target, (database) => makeTable(database, target, name)),
    },
    sending: {
      kind: "rows",
      batchSize: BATCH_SIZE,
      isKeyed: true,
      canReplace: true,
      async open(target, startsAfresh) {
        const database = await dialect.connect(target);
        try {
          await beginRun(database, dialect.name, target, startsAfresh);
        } catch (error) {
          await database.close();
          throw error;
        }
        return {
          send: (batch) => sendBatch(database, target, batch),
          async commit() {
            await database.run("COMMIT");
          },
          close: () => database.close(),
        };
      },
    },
  };
}
