import type { Stores } from "#kernel/stores";

/** Sends even the smallest load through the SQL that large ones take, while `work` runs. */
export async function carefully<Result>(
  { settings }: Stores,
  work: () => Promise<Result>,
): Promise<Result> {
  const { smallLoadCells } = settings;
  Object.assign(settings, { smallLoadCells: 0 });
  try {
    return await work();
  } finally {
    Object.assign(settings, { smallLoadCells });
  }
}
