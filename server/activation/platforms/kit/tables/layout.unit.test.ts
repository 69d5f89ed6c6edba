import { expect, test } from "vitest";
import type { Format } from "#shared/packages";
import { mysql } from "../../mysql/platform";
import { postgres } from "../../postgres/platform";
import type { Platform } from "../define";

function refusalOf(platform: Platform, name: string, columns: string[] = []): string | undefined {
  const moreIds = [{ idType: "email", hash: "sha256" as const }];
  const format: Format = {
    preset: "csv",
    idType: "user",
    hash: null,
    moreIds,
    columns,
    options: {},
  };
  try {
    platform.checkFit({}, format, { id: "", name });
  } catch (error) {
    return error.code;
  }
}

test.each([
  ["VIPs (2026) — EU", "corral_vips_2026_eu"],
  ["高价值 用户！", "corral_高价值_用户"],
  ["🍵", "corral_audience"],
  ["长".repeat(40), `corral_${"长".repeat(18)}`],
])("the audience %s gets a table name that both servers take", (audience, table) => {
  expect(postgres.nameFor(audience)).toBe(table);
  expect([refusalOf(postgres, table), refusalOf(mysql, table)]).toEqual([undefined, undefined]);
});

test.each([
  ["Vips", [], "memberTable.badName", "memberTable.badName"],
  ["other.vips", [], "memberTable.badName", "memberTable.badName"],
  ["长".repeat(22), [], "fit.longName", "fit.longName"],
  ["vips", ["ID"], "memberTable.sameColumn", "memberTable.sameColumn"],
  ["vips", ["email_sha256"], "memberTable.sameColumn", "memberTable.sameColumn"],
  ["vips", ["长".repeat(22)], "memberTable.longColumn", undefined],
  ["vips", ["a".repeat(65)], "memberTable.longColumn", "memberTable.longColumn"],
  ["vips", ["xmin"], "memberTable.badColumn", undefined],
  ["vips", ["tea🍵"], undefined, "memberTable.badColumn"],
])("%s with %j is refused where it would be cut or confused", (name, columns, ...codes) => {
  expect([refusalOf(postgres, name, columns), refusalOf(mysql, name, columns)]).toEqual(codes);
});
