import { expect, test } from "vitest";
import { BLANK_FORMAT, planFormat } from "./format-draft";

const takes = (idType, ...hashes) => ({ idType, hashes: hashes.map((hash) => ({ hash })) });
const platform = {
  key: "platform",
  takesColumns: false,
  rowTypes: ["email", "phone"],
  types: [takes("phone", "md5"), takes("email", "none", "sha256"), takes("idfa", "none")],
};
const imported = (...keys) =>
  ["email", "phone", "idfa"].map((key) => ({ key, loaded: keys.includes(key) }));

test("choices made for another preset give way to what this one takes and was imported", () => {
  const draft = { ...BLANK_FORMAT, idType: "user", hash: "md5", columns: ["city"] };
  expect(planFormat(draft, platform, imported("email"), true).request).toEqual({
    preset: "platform",
    idType: "email",
    hash: "none",
    moreIds: [],
    columns: [],
    options: {},
  });
  expect(planFormat(draft, platform, imported(), true).request).toBeUndefined();
});

test("raw identifiers are never asked for without the scope", () => {
  const draft = { ...BLANK_FORMAT, hash: "none" };
  expect(planFormat(draft, platform, imported("email"), false).request.hash).toBe("sha256");
  expect(planFormat(draft, platform, imported("idfa"), false).request).toBeUndefined();
});

test("a row keeps only the further IDs that may share it, in a form that the person may export", () => {
  const moreIds = [{ idType: "idfa" }, { idType: "phone" }, { idType: "email", hash: "none" }];
  const plan = (idType, mayExportRaw) =>
    planFormat(
      { ...BLANK_FORMAT, idType, moreIds },
      platform,
      imported("email", "phone", "idfa"),
      mayExportRaw,
    ).request.moreIds;
  expect(plan("phone", true)).toEqual([{ idType: "email", hash: "none" }]);
  expect(plan("phone", false)).toEqual([{ idType: "email", hash: "sha256" }]);
  expect(plan("idfa", true)).toEqual([]);
});

test("a platform that keeps a record for each ID gets tags and further IDs only after the user ID", () => {
  const table = { key: "csv", takesColumns: true, rowTypes: null, types: null };
  const more = { moreIds: [{ idType: "phone", hash: "md5" }], columns: ["city"] };
  const plan = (idType) =>
    planFormat({ ...BLANK_FORMAT, ...more, idType }, table, imported("email", "phone"), true, true);
  expect(plan("user")).toMatchObject({ needsUserFirst: false, request: more });
  expect(plan("email")).toMatchObject({
    needsUserFirst: true,
    request: { moreIds: [], columns: [] },
  });
});
