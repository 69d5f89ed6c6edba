// Conditions on identifiers, as later loads replace and clear them.
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { carefully } from "../careful";
import { sample } from "../random";
import { importCsv } from "../stores";
import type { EventWorkspace } from "./event-workspace";

/** Each cell, and the domains or the country that it is at. */
const EMAILS = {
  "": [],
  "@example.org": ["example.org"],
  "@EXAMPLE.org ": ["example.org"],
  "@mail.example.org": ["mail.example.org"],
  ".example.org@example.com": ["example.com"],
  "@example.com; other@example.org": ["example.com", "example.org"],
  "@example.org (work)": ["example.org"],
  "@bücher.example": ["bücher.example"],
  "@xn--bcher-kva.example": ["bücher.example"],
};
const PHONES = {
  "": [],
  "+49 1511 234": ["DE"],
  "+1 212 736 ": ["US"],
  "+1 416 736 ": ["CA"],
  "+44 7911 12": ["GG"],
  "0044 7400 12": ["GB"],
};

export function describeIdentifiers({ given, population, count }: EventWorkspace) {
  test("identifiers are found by type, domain and country", async () => {
    const { writer } = given();
    const held = new Map<string, { email: string[]; phone: string[] }>();
    const cells = fc.tuple(
      fc.constantFrom(...Object.keys(EMAILS)),
      fc.constantFrom(...Object.keys(PHONES)),
    );
    for (const step of [2, 7]) {
      const ids = [...population.keys()].filter((_, index) => index % step === 0);
      const rows = sample(cells, ids.length, step).map(([email, phone], index) => {
        held.set(ids[index], { email: EMAILS[email], phone: PHONES[phone] });
        return [ids[index], email && ids[index] + email, phone && phone + (1000 + index)];
      });
      const identifiers = ["email", "phone"].map((type) => ({ type, column: type }));
      const load = () =>
        importCsv(writer, stringify([["id", "email", "phone"], ...rows]), { identifiers });
      await (step === 2 ? carefully(writer, load) : load());
    }
    const cases = [
      [{ idType: "email" }, ({ email }) => email.length > 0],
      [{ idType: "email", domain: ["@Example.ORG"] }, ({ email }) => email.includes("example.org")],
      [
        { idType: "email", domain: ["bücher.example"] },
        ({ email }) => email.includes("bücher.example"),
      ],
      [{ idType: "phone" }, ({ phone }) => phone.length > 0],
      ...[["de"], ["US"], ["CA", "GB"], ["GG", "DE"]].map((country) => [
        { idType: "phone", country },
        ({ phone }) => country.some((code) => phone.includes(code.toUpperCase())),
      ]),
    ];
    for (const [fields, passes] of cases) {
      const expected = [...held.values()].filter(passes).length;
      expect(expected).toBeGreaterThan(20);
      expect(await count({ type: "identifier", ...fields }), JSON.stringify(fields)).toBe(expected);
    }
  });
}
