import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { useDirectories } from "#testing/directory";
import { ArchiveWriter, readArchive } from "./archive";

const newDirectory = useDirectories();

test("streams of any length come out of an archive as they went in", async () => {
  const streams = { empty: [], long: [5, 0, 4, 1].map((size) => Buffer.alloc(size << 20, size)) };
  const archive = new ArchiveWriter();
  const written = buffer(archive.bytes);
  for (const [name, chunks] of Object.entries(streams))
    await archive.add(name, Readable.from(chunks));
  await archive.finish({});
  const path = join(newDirectory(), "streams.tar");
  writeFileSync(path, await written);

  const same = {};
  await readArchive(
    path,
    () => {},
    async (name, chunks) => {
      same[name] = (await buffer(chunks)).equals(Buffer.concat(streams[name]));
    },
  );
  expect(same).toEqual({ empty: true, long: true });
});
