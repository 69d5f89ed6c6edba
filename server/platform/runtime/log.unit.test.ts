import { expect, test } from "vitest";
import { keepOutOfLogs, withoutSecrets } from "./log";

test("a secret that an error quotes is kept out of the log", () => {
  keepOutOfLogs('a "quoted" secret');
  const line = { msg: 'postgres://corral:p@ss@db/corral refused a "quoted" secret' };
  expect(JSON.parse(withoutSecrets(JSON.stringify(line)))).toEqual({
    msg: "postgres://corral:[secret]@db/corral refused [secret]",
  });
});
