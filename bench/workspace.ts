// Keeps the imported workspace between runs. Each run works on a copy, which it is free to change.
import { existsSync } from "node:fs";
import { copyFile, link, mkdir, readdir, readlink, rename, rm, symlink } from "node:fs/promises";
import { join } from "node:path";

/** The files of a ClickHouse part never change, so a second name for each is as good as a copy. */
async function clone(from: string, to: string): Promise<void> {
  await mkdir(to, { mode: 0o700 });
  const isPart = existsSync(join(from, "checksums.txt"));
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await clone(source, target);
    else if (entry.isSymbolicLink()) await symlink(await readlink(source), target);
    else await (isPart ? link : copyFile)(source, target);
  }
}

export class KeptWorkspace {
  readonly path: string;
  private readonly kept: string;

  constructor(directory: string, name = "workspace") {
    this.path = join(directory, name);
    this.kept = join(directory, `${name}.kept`);
  }

  get exists(): boolean {
    return existsSync(this.kept);
  }

  async discard(): Promise<void> {
    for (const path of [this.path, this.kept, `${this.kept}.part`]) {
      await rm(path, { recursive: true, force: true });
    }
  }

  /** With the server stopped. The upload goes, since it is only a second copy of the CSV. */
  async keep(): Promise<void> {
    await rm(join(this.path, "files/uploads"), { recursive: true, force: true });
    await clone(this.path, `${this.kept}.part`);
    await rename(`${this.kept}.part`, this.kept);
  }

  async restore(): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    await clone(this.kept, this.path);
  }
}
