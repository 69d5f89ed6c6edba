// People with identifiers of every form, files that name them by those, and a plain account of whom each row means.

import { hash } from "node:crypto";
import { parse } from "csv-parse/sync";
import { expect } from "vitest";
import { blockValue } from "#ingest/identity/settings";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { saveAudience } from "#library/audiences/save";
import { packageLines } from "./packages";
import { randomNumbers } from "./random";
import type { TestServer } from "./server";
import { importCsv, importEventsCsv } from "./stores";

export const byEmail = (create = false) => ({ id: "mail", match: { type: "email", create } });
export const csv = (...rows: (string | (string | number)[])[]): string =>
  rows.map((row) => [row].flat().join(",")).join("\n");

export async function membersOf(stores: Stores, root: object, request = {}): Promise<string[]> {
  const name = "asked";
  await saveAudience(stores, systemActor, { name, rule: { version: 1, root } });
  const { lines } = await packageLines(stores, { audience: name, ...request });
  // A tag that is in use could not be rolled back.
  await saveAudience(stores, systemActor, { name, rule: { version: 1, root: { type: "all" } } });
  return lines.sort();
}

export function setAddresses(stores: Stores, addresses: Record<string, string>) {
  return importCsv(stores, csv("id,email", ...Object.entries(addresses)), {
    identifiers: [{ type: "email", column: "email" }],
    multi: ["email"],
  });
}

export async function unmatchedRowsOf(server: TestServer, jobId: string): Promise<string[][]> {
  const response = await server.rest("GET", `/imports/${jobId}/unmatched`);
  expect(response.status).toBe(200);
  return parse(await response.text(), { bom: true });
}

/** Imports random users and events by address, raw and hashed on both sides, and checks who got what. */
export async function expectRandomFilesToMatch(stores: Stores): Promise<void> {
  const random = randomNumbers(18);
  const below = (limit: number): number => Math.floor(random() * limit);
  const address = (number: number): string => `Person${number}@Example.com`;
  const spelt = (number: number, form: string): string =>
    form === "raw" ? address(number) : hash(form, address(number).toLowerCase());
  const forms = ["raw", "raw", "md5", "sha256"];

  const users = Array.from({ length: 400 }, (_, n) => ({
    id: `r${n}`,
    form: forms[below(4)],
    numbers: [below(600), ...(n % 5 === 0 ? [below(600)] : [])],
  }));
  const cellOf = (user, form) =>
    user.form === form ? user.numbers.map((number) => spelt(number, form)).join("|") : "";
  const columns = ["raw", "md5", "sha256"];
  await importCsv(
    stores,
    csv(
      ["id", ...columns],
      ...users.map((user) => [user.id, ...columns.map((form) => cellOf(user, form))]),
    ),
    {
      identifiers: columns.map((column) => ({
        column,
        type: column === "raw" ? "email" : `email:${column}`,
      })),
      multi: columns,
    },
  );

  const rows = Array.from({ length: 900 }, () => {
    const [number, form] = [below(700), forms[below(4)]];
    // One kind of digest cannot be compared with the other.
    const holders = users.filter(
      (user) =>
        user.numbers.includes(number) &&
        [user.form, form].some((own) => own === "raw" || user.form === form),
    );
    const cell = form === "raw" ? ` ${address(number).toUpperCase()}` : spelt(number, form);
    return { cell, holders: holders.map(({ id }) => id), tier: `t${below(3)}` };
  });
  const withHolders = (test) => rows.filter(({ holders }) => test(holders.length));
  const applied = withHolders((holders) => holders === 1);
  const figures = {
    rows: rows.length,
    matched: applied.length,
    unmatched: withHolders((holders) => holders === 0).length,
    ambiguous: withHolders((holders) => holders > 1).length,
    newUsers: 0,
    rejected: 0,
  };

  const file = csv("mail,drawn", ...rows.map(({ cell, tier }) => [cell, tier]));
  expect(await importCsv(stores, file, byEmail())).toMatchObject(figures);
  const last = new Map(applied.map(({ holders: [id], tier }) => [id, tier]));
  for (const tier of ["t0", "t1", "t2"]) {
    expect(await membersOf(stores, { type: "tag", tag: "drawn", in: [tier] })).toEqual(
      [...last].flatMap(([id, own]) => (own === tier ? id : [])).sort(),
    );
  }

  const events = csv("mail,time,event", ...rows.map(({ cell }) => [cell, "2024-01-01", "drawn"]));
  expect(await importEventsCsv(stores, events, byEmail())).toMatchObject({
    ...figures,
    events: applied.length,
  });
  expect(await importEventsCsv(stores, events, byEmail())).toMatchObject({ ...figures, events: 0 });
  const times = (id) => applied.filter(({ holders }) => holders[0] === id).length;
  expect(await membersOf(stores, { type: "event", event: "drawn", gte: 2 })).toEqual(
    [...last.keys()].filter((id) => times(id) >= 2).sort(),
  );

  const strangers = Array.from({ length: 300 }, (_, n) => `stranger${n}@example.com`);
  const [joining, visiting] = [strangers.slice(0, 150), strangers.slice(150)];
  const joined = csv("mail,joined", ...joining.map((mail) => [mail, "yes"]), [
    applied[0].cell,
    "no",
  ]);
  const visits = csv("mail,time,event", ...visiting.map((mail) => [mail, "2024-01-01", "came"]));
  for (const isFirst of [true, false]) {
    const created = { created: isFirst ? 150 : 0, newUsers: isFirst ? 150 : 0 };
    expect(await importCsv(stores, joined, byEmail(true))).toMatchObject(created);
    expect(await importEventsCsv(stores, visits, byEmail(true))).toMatchObject(created);
  }
  const addressesOf = (root) => membersOf(stores, root, { idType: "email" });
  expect(await addressesOf({ type: "tag", tag: "joined", in: ["yes"] })).toEqual(joining.sort());
  expect(await addressesOf({ type: "event", event: "came" })).toEqual(visiting.sort());
  // The users who were there keep their addresses.
  expect(await importCsv(stores, file, byEmail())).toMatchObject(figures);
}

/** Imports rows by values that tell of nobody, which must reach no user and make none. */
export async function expectJunkToMatchNobody(stores: Stores): Promise<void> {
  const held = ["none@example.com", "tbd", "desk@hotel.example", "guest@gmail.com"];
  await setAddresses(stores, {
    ...Object.fromEntries(held.map((mail, index) => [`junk${index}`, mail])),
    sound: "nan@her-firm.example",
  });
  for (const value of ["desk@hotel.example", "bar@hotel.example"])
    await blockValue(stores, systemActor, { type: "email", value, note: "" });

  const cells = [
    ...["None@Example.com", "tbd", "desk@hotel.example"],
    ...[hash("md5", "guest@gmail.com"), hash("sha256", "desk@hotel.example").toUpperCase()],
    ...["noemail@shop.example", "bar@hotel.example", hash("sha256", "test@gmail.com")],
    "nan@her-firm.example",
  ];
  const figures = { matched: 1, ambiguous: 5, unmatched: 3, created: 0, newUsers: 0 };
  const file = csv("mail,stayed", ...cells.map((cell) => [cell, "yes"]));
  expect(await importCsv(stores, file, byEmail(true))).toMatchObject(figures);
  expect(await membersOf(stores, { type: "has", tag: "stayed" })).toEqual(["sound"]);
  const events = csv("mail,time,event", ...cells.map((cell) => [cell, "2024-01-01", "stayed"]));
  expect(await importEventsCsv(stores, events, byEmail(true))).toMatchObject(figures);
  expect(await membersOf(stores, { type: "event", event: "stayed" })).toEqual(["sound"]);
}
