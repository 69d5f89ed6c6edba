import { definePlatform, type Platform } from "../kit/define";
import { keepingTables } from "../kit/tables/keep";
import { openDatabase } from "./database";
import { fields } from "./settings";

export const postgres: Platform = definePlatform({
  type: "postgres",
  name: { en: "PostgreSQL", zh: "PostgreSQL" },
  fields,
  ...keepingTables({
    name: "PostgreSQL",
    longestColumn: { most: 63, unit: "bytes" },
    // Every table has these already.
    forbiddenColumn: /^(tableoid|xmin|xmax|cmin|cmax|ctid)$/,
    connect: openDatabase,
  }),
});
