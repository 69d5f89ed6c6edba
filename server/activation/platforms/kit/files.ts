// What the platforms that take files have in common.

import { randomUUID } from "node:crypto";
import { addAbortSignal, Readable } from "node:stream";
import { z } from "zod";
import { USER_ID_TYPE } from "#shared/identifiers";
import { printable } from "#shared/text";
import { PRESETS } from "../../presets/registry";
import type { Access, Fields, FileSending, Platform } from "./define";

export const TAKES_FILES: Pick<Platform, "presets" | "idType" | "remoteLabel"> = {
  presets: ["text", ...PRESETS.map(({ key }) => key).filter((key) => key !== "text")],
  idType: USER_ID_TYPE,
  remoteLabel: { en: "File name", zh: "文件名" },
};

export const fileFields = {
  keepsEarlierPackages: {
    schema: z.boolean().default(false),
    label: { en: "Keep earlier packages", zh: "保留之前的人群包" },
    help: {
      en: "As an archive, where their names differ. No opt-out, erasure or emptying ever reaches those, even if this is turned off later.",
      zh: "文件名不同时留作存档。退订、用户删除和清空都不再作用于这些文件，之后关闭此项也是如此。",
    },
    isAdvanced: true,
  },
} as const satisfies Fields;

const climbs = (path: string): boolean => path.split(/[/\\]/).includes("..");

export const folderSchema = printable(500)
  .trim()
  .refine((path) => !climbs(path), "Must not have .. in it")
  .default("");

/** Patterns are checked when they are saved. This is the last guard before a name reaches a server. */
export function pathUnder(folder: string, name: string): string {
  if (name.startsWith("/") || climbs(name)) throw new Error(`${name} would leave its folder`);
  return folder === "" || folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

/** The connection test: it writes a file and removes it. Readers pass over a name that starts with a dot. */
export async function checkWriting<Settings>(
  open: FileSending<Settings>["open"],
  access: Access<Settings>,
): Promise<void> {
  const id = `test-${randomUUID()}`;
  const sender = await open(access, id);
  try {
    await sender.put(`.corral-${id}`, Readable.from([Buffer.from("A test by Corral\n")]));
    await sender.remove(`.corral-${id}`);
  } finally {
    await sender.close();
  }
}

async function* cut(bytes: Readable, size: number): AsyncGenerator<Buffer, void> {
  let held: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes as AsyncIterable<Uint8Array>) {
    held.push(chunk);
    length += chunk.length;
    if (length < size) continue;
    let rest = Buffer.concat(held);
    for (; rest.length >= size; rest = rest.subarray(size)) yield rest.subarray(0, size);
    [held, length] = [[rest], rest.length];
  }
  if (length > 0) yield Buffer.concat(held);
}

/** Every piece but the last has exactly `size` bytes, and none is empty. */
export function piecesOf(
  bytes: Readable,
  size: number,
  signal: AbortSignal,
): AsyncGenerator<Buffer, void> {
  // An error before the first read would otherwise end the process. That read throws it.
  bytes.on("error", () => {});
  return cut(addAbortSignal(signal, bytes), size);
}
