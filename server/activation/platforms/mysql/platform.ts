import { definePlatform, type Platform } from "../kit/define";
import { keepingTables } from "../kit/tables/keep";
import { openDatabase } from "./database";
import { fields } from "./settings";

export const mysql: Platform = definePlatform({
  type: "mysql",
  name: { en: "MySQL or MariaDB", zh: "MySQL 或 MariaDB" },
  fields,
  ...keepingTables({
    name: "MySQL",
    longestColumn: { most: 64, unit: "characters" },
    // InnoDB's own columns, a space at the end, and characters beyond U+FFFF.
    forbiddenColumn: /^(db_row_id|db_trx_id|db_roll_ptr|fts_doc_id)$|\s$|[\u{10000}-\u{10FFFF}]/iu,
    connect: openDatabase,
  }),
});
