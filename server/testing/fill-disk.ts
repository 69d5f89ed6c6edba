// A program: writes to the embedded database in the given directory, while the disk fills up after the first row.
import fs from "node:fs";
import { openDatabase } from "#platform/db/open";

const [dataDirectory, manner] = process.argv.slice(2);
const { db } = await openDatabase({ dataDirectory });
const add = (client, id) => client.$executeRaw`INSERT INTO items VALUES (${id})`;

await db.$executeRaw`CREATE TABLE items (id int PRIMARY KEY)`;
await add(db, 1);

const { writeSync } = fs;
fs.writeSync = (descriptor, ...rest) => {
  if (descriptor <= 2) return writeSync(descriptor, ...rest);
  throw Object.assign(new Error("No space left on device"), { code: "ENOSPC" });
};
const adding = manner === "transaction" ? db.$transaction((each) => add(each, 2)) : add(db, 2);
await adding.catch(() => {});
console.log("It went on");
