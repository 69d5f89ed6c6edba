import { expect, test } from "vitest";
import { NO_CHOICES, planImport, toRequest } from "./choices";

function previewOf(columns) {
  const plain = {
    likelyKind: "choice",
    likelyMultiple: false,
    likelyId: false,
    likelyIdentifier: null,
    existing: null,
  };
  return {
    columns: Object.entries(columns).map(([name, hints]) => ({ name, ...plain, ...hints })),
    rows: [],
  };
}

const preview = previewOf({
  id: { likelyId: true },
  mail: { likelyIdentifier: "email" },
  age: { likelyKind: "number" },
  likes: { likelyMultiple: true },
});
const requestFor = (choices) =>
  toRequest({ uploadId: "u" }, planImport(preview, { ...NO_CHOICES, ...choices }, []));

test("a kind guessed from the first rows is not forced on the whole column", () => {
  expect(requestFor({})).toMatchObject({
    id: "id",
    rowIds: false,
    identifiers: [{ type: "email", column: "mail" }],
    kinds: [],
    multi: ["likes"],
    skip: [],
  });
});

test("a skipped column takes its other choices with it", () => {
  const columns = new Map([
    ["age", { kind: "choice" }],
    ["likes", { use: "skip", caseSensitive: true }],
  ]);
  expect(requestFor({ id: "rows", columns })).toMatchObject({
    id: undefined,
    rowIds: true,
    kinds: [{ column: "age", kind: "choice" }],
    multi: [],
    caseSensitive: [],
    skip: ["likes"],
  });
});

test("update or replace must be chosen once the file touches existing tags or identifiers", () => {
  const known = previewOf({ age: { existing: { kind: "number", multiple: false } } });
  expect(planImport(known, NO_CHOICES, []).replace).toBeUndefined();
  expect(planImport(preview, NO_CHOICES, ["email"]).replace).toBeUndefined();
  expect(planImport(preview, NO_CHOICES, ["phone"]).replace).toBe(false);
});

test("hashed identifiers can come alone, and are added only in an update", () => {
  const columns = new Map([["mail", { hash: "md5" }]]);
  const choices = { columns, identifiersOnly: true, addIdentifiers: true };
  expect(requestFor(choices)).toMatchObject({
    identifiers: [{ type: "email:md5", column: "mail" }],
    multi: [],
    skip: ["age", "likes"],
    addIdentifiers: true,
  });
  expect(requestFor({ ...choices, replace: true }).addIdentifiers).toBe(false);
});

test("in a file with a row for each user and tag, the choices are about the tags", () => {
  const tags = previewOf({ age: {}, likes: { likelyMultiple: true } });
  const long = { ...previewOf({ who: {}, k: {}, v: {} }), long: { tag: "k", value: "v", tags } };
  const request = toRequest({ uploadId: "u" }, planImport(long, NO_CHOICES, []));
  expect(request).toMatchObject({ id: "who", multi: ["likes"], skip: [] });
});
