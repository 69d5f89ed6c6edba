// Writes each file under a name that starts with a dot, and gives it its own once it is whole.

import { posix } from "node:path";
import type { Readable } from "node:stream";
import type { Stats } from "ssh2";
import type { Access, FileSender } from "../kit/define";
import { Denied, PlatformFailure, Stopped, Unavailable } from "../kit/failures";
import { pathUnder, piecesOf } from "../kit/files";
import { reasonOf, SILENCE_MS, TIDYING_MS, within } from "../kit/patience";
import { connect } from "./connect";
import type { Settings } from "./settings";

/** With its header, a write stays within the 32 KiB that every server takes. */
const WRITE_BYTES = 31 * 1024;
const WRITES_AT_ONCE = 64;

const STATUS = { noSuchFile: 2, permissionDenied: 3, unsupported: 8 };

type Request<Answer> = (done: (error?: Error | null, answer?: Answer) => void) => void;

function statusOf(error: unknown): number | undefined {
  const { code } = ((error as Error).cause ?? {}) as { code?: unknown };
  return typeof code === "number" ? code : undefined;
}

/** A server's own words are as short as "Failure", so the reason says what was being done. */
function failureOf(doing: string, cause: Error & { code?: unknown }): PlatformFailure {
  const reason = `${doing}: ${reasonOf(cause)}`;
  if (cause.code === STATUS.permissionDenied) return new Denied(reason, { cause });
  const isLasting = cause.code === STATUS.noSuchFile || cause.code === STATUS.unsupported;
  return isLasting ? new Stopped(reason, { cause }) : new Unavailable(reason, { cause });
}

function start<Answer = void>(doing: string, request: Request<Answer>): Promise<Answer> {
  return new Promise((resolve, reject) =>
    request((error, answer) =>
      error ? reject(failureOf(doing, error)) : resolve(answer as Answer),
    ),
  );
}

/** For a `catch`: passes over the server's refusal, but not over a lost connection. */
function ignoreRefusal(error: unknown): undefined {
  if (statusOf(error) === undefined) throw error;
}

/** A sync has one temporary name, whatever its files are called, so each upload clears what a kill left. */
export async function openFolder(access: Access<Settings>, syncId: string): Promise<FileSender> {
  const { signal, settings } = access;
  const temporary = pathUnder(settings.folder, `.corral-${syncId}.part`);
  const { sftp, close } = await connect(access);

  async function ask<Answer = void>(doing: string, request: Request<Answer>): Promise<Answer> {
    signal.throwIfAborted();
    return within(SILENCE_MS, start(doing, request), signal);
  }
  const unlink = (path: string): Promise<void> =>
    ask(`Removing ${path}`, (done) => sftp.unlink(path, done));
  const find = (path: string): Promise<Stats | undefined> =>
    ask<Stats>(`Looking for ${path}`, (done) => sftp.stat(path, done)).catch(ignoreRefusal);

  async function makeFolder(path: string): Promise<void> {
    const parent = posix.dirname(path);
    if (parent === path || (await find(path))) return;
    await makeFolder(parent);
    await ask(`Making ${path}`, (done) => sftp.mkdir(path, done)).catch(async (error: unknown) => {
      // Another sync may have made it meanwhile.
      if (statusOf(error) === undefined || !(await find(path))) throw error;
    });
  }

  async function writeTemporary(pieces: AsyncIterable<Buffer>): Promise<void> {
    const doing = `Writing ${temporary}`;
    const handle = await ask<Buffer>(doing, (done) => sftp.open(temporary, "w", done));
    const writes: Promise<void>[] = [];
    let size = 0;
    for await (const piece of pieces) {
      const write = start(doing, (done) => sftp.write(handle, piece, 0, piece.length, size, done));
      // Its failure is met when its turn to be awaited comes.
      write.catch(() => {});
      size += piece.length;
      const oldest = writes.push(write) >= WRITES_AT_ONCE && writes.shift();
      if (oldest) await within(SILENCE_MS, oldest, signal);
    }
    for (const write of writes) await within(SILENCE_MS, write, signal);
    await ask(doing, (done) => sftp.close(handle, done));
    // A run that has taken this one's place may have begun the file anew.
    if (((await find(temporary))?.size ?? size) !== size)
      throw new Unavailable(`${doing}: It does not have the size that was written`);
  }

  async function moveTo(path: string): Promise<void> {
    const doing = `Renaming to ${path}`;
    try {
      return await ask(doing, (done) => sftp.ext_openssh_rename(temporary, path, done));
    } catch (error) {
      // The client throws a plain error if the server did not offer posix-rename.
      if (error instanceof PlatformFailure && statusOf(error) !== STATUS.unsupported) throw error;
    }
    const rename = (): Promise<void> => ask(doing, (done) => sftp.rename(temporary, path, done));
    await rename().catch(async (error: unknown) => {
      if (statusOf(error) === undefined || !(await find(path)) || !(await find(temporary)))
        throw error;
      // A plain rename replaces nothing, so for a moment a reader finds no file.
      await unlink(path);
      await rename();
    });
  }

  return {
    async put(name: string, bytes: Readable) {
      const path = pathUnder(settings.folder, name);
      const pieces = piecesOf(bytes, WRITE_BYTES, signal);
      await unlink(temporary).catch(ignoreRefusal);
      await makeFolder(posix.dirname(path));
      try {
        await writeTemporary(pieces);
        await moveTo(path);
      } catch (error) {
        // This goes without the run's signal, which may be why the upload ended.
        const removing = start("Tidying up", (done) => sftp.unlink(temporary, done));
        await within(TIDYING_MS, removing).catch(() => {});
        throw error;
      }
    },
    remove: (name) =>
      unlink(pathUnder(settings.folder, name)).catch((error: unknown) => {
        if (statusOf(error) !== STATUS.noSuchFile) throw error;
      }),
    close: async () => close(),
  };
}
