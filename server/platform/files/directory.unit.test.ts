import { readdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { openDirectoryStore } from "./directory";

const newDirectory = useDirectories();

async function* chunks(...parts) {
  for (const part of parts) {
    if (part instanceof Error) throw part;
    yield Buffer.from(part);
  }
}

test("a file reads back whole or in part until it is removed", async () => {
  const files = openDirectoryStore(newDirectory());

  expect(await files.write("uploads/a", chunks("abc", "北京"))).toEqual({ bytes: 9 });
  expect(await text(await files.read("uploads/a"))).toBe("abc北京");
  expect(await text(await files.read("uploads/a", { start: 1, end: 2 }))).toBe("bc");

  await files.remove("uploads/a");
  await expect(files.read("uploads/a")).rejects.toMatchObject({ code: "files.missing" });
});

test("a write that breaks off keeps the old file and leaves no draft", async () => {
  const root = newDirectory();
  const files = openDirectoryStore(root);
  await files.write("a", chunks("old"));

  await expect(files.write("a", chunks("new", new Error("cut off")))).rejects.toThrow("cut off");

  expect(await text(await files.read("a"))).toBe("old");
  expect(readdirSync(join(root, ".drafts"))).toEqual([]);
});

test.each(["../a", "a/../../b", "/a", ""])("the key %j cannot leave the store", async (key) => {
  await expect(openDirectoryStore(newDirectory()).read(key)).rejects.toThrow("Not a file key");
});
