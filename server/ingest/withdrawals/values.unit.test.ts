import Big from "big.js";
import { expect, test } from "vitest";
import { findWithdrawal } from "./values";

const choices = (...keys) => keys.map((key) => ({ number: "0", key }));
const days = (...numbers) => numbers.map((number) => ({ number: String(number), key: "" }));
const among = (keys, gives = true, multiple = false) => ({
  tag: { kind: "choice", multiple },
  node: { type: "tag" },
  selection: { type: "values", keys: new Set(keys) },
  gives,
});

test("a narrower consent is a withdrawal, and a wider or an equal one is not", () => {
  const stakes = [among(["all", "ads", "both"]), among(["all", "both"])];
  expect(findWithdrawal(stakes, choices("all"), choices("ads"))).toEqual(choices("ads"));
  expect(findWithdrawal(stakes, choices("ads"), choices("all"))).toBeUndefined();
  expect(findWithdrawal(stakes, choices("all"), choices("both"))).toBeUndefined();
});

test("of a change that both gives and withdraws, only the withdrawal is kept", () => {
  const purposes = (gives) => ["ads", "mail", "sms"].map((key) => among([key], gives, true));
  const [before, offered] = [choices("ads", "mail"), choices("mail", "sms")];
  expect(findWithdrawal(purposes(true), before, offered)).toEqual(choices("mail"));
  expect(findWithdrawal(purposes(false), before, offered)).toEqual(choices("ads", "mail", "sms"));
});

test("a date that would give consent on a later day is not stored", () => {
  const lastYear = {
    tag: { kind: "date" },
    node: { type: "range", gte: { daysAgo: 365 }, lte: { daysAgo: 0 } },
    selection: { type: "range", from: new Big(635), to: new Big(1001) },
    gives: true,
  };
  expect(findWithdrawal([lastYear], days(700), days(1005))).toBeUndefined();
  expect(findWithdrawal([lastYear], days(700), [])).toEqual([]);
});
