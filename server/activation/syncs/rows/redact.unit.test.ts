import { expect, test } from "vitest";
import { redactorOf } from "./redact";

const rowOf = (id, tags = {}) => ({ id, ids: { user: [id] }, tags });
const ROWS = [rowOf("ann lee", { city: ["上海"] }), rowOf("u2"), rowOf("a+b@example.com")];

test.each([
  ["用户ann lee不存在，城市上海无效", "用户…不存在，城市…无效"],
  ["ANN LEE is unknown", "… is unknown"],
  ["No user at /users/ann%20lee", "No user at /users/…"],
  ["A duplicate of U2.", "A duplicate of …."],
  ["Merged with a%2Bb%40example.com and c@example.org", "Merged with … and …"],
  [`Bad hash ${"ab12".repeat(16)}, phone 8613800138000`, "Bad hash …, phone …"],
  ["HTTP 400: menu2 is wrong (code 2650)", "HTTP 400: menu2 is wrong (code 2650)"],
])("%s names nobody", (reason, shown) => {
  expect(redactorOf(ROWS)(reason, ROWS[0])).toBe(shown);
  expect(redactorOf(ROWS)(reason)).toBe(shown);
});
