import { expect, test } from "vitest";
import { needsSecretsAgain, toSettings, toSettingsDraft } from "./settings-draft";

const fields = [
  { key: "host", kind: "text", default: null },
  { key: "port", kind: "number", default: 22 },
  { key: "folder", kind: "text", default: null },
  { key: "compresses", kind: "boolean", default: true },
  { key: "password", kind: "text", default: null, isSecret: true },
];
const stored = {
  settings: { host: "files.example", port: 22, compresses: false },
  secrets: ["password"],
};
const untouched = toSettingsDraft(fields, stored);

test("a form that is left alone gives the stored settings, and no secret", () => {
  expect(toSettings(fields, untouched)).toStrictEqual(stored.settings);
});

test("a new form starts from the defaults", () => {
  expect(toSettings(fields, toSettingsDraft(fields))).toStrictEqual({ port: 22, compresses: true });
});

test("a secret is replaced by typing, and cleared by null", () => {
  expect(toSettings(fields, { ...untouched, password: "new" }).password).toBe("new");
  expect(toSettings(fields, { ...untouched, password: null }).password).toBeNull();
});

test.each([
  [{ password: "new" }, false],
  [{ port: "" }, false],
  [{ port: "2222" }, true],
  [{ folder: "out" }, true],
  [{ compresses: true }, true],
])("after the change %o, secrets are needed again: %s", (change, expected) => {
  expect(needsSecretsAgain(fields, { ...untouched, ...change }, stored)).toBe(expected);
});
