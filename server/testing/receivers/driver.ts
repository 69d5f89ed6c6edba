// Calls a platform as a sync would, but with no engine, no retries and no record.
import { hash, randomUUID } from "node:crypto";
import { z } from "zod";
import type { Action, Platform, RowSending, Target } from "#activation/platforms/kit/define";
import { requirePreset } from "#activation/presets/registry";
import type { Remote } from "#shared/destinations";
import type { Format } from "#shared/packages";

export const sha256 = (text: string): string => hash("sha256", text);

export function settingsSchemaOf({ fields }: Platform) {
  return z.object(
    Object.fromEntries(Object.entries(fields).map(([key, { schema }]) => [key, schema])),
  );
}

/** Each type is written as `email:sha256`, or as `idfa` if it is raw. */
function formatOf({ presets: [preset] }: Platform, ...types: string[]): Format {
  const [first, ...moreIds] = types.map((type) => {
    const [idType, hash = null] = type.split(":");
    return { idType, hash };
  });
  const options = requirePreset(preset).defaults;
  return { preset, ...first, moreIds, columns: [], options } as Format;
}

/** The code of the notice by which `checkFit` refuses, if it does. */
export function misfitOf(platform: Platform, settings: object, types: string[], remote: Remote) {
  try {
    platform.checkFit?.({ ...settings }, formatOf(platform, ...types), remote);
    return undefined;
  } catch (error) {
    return (error as { code?: string }).code ?? error;
  }
}

export function drive(platform: Platform, settings: Record<string, unknown>, ...types: string[]) {
  const { hostname } = new URL(String(settings.endpoint));
  if (hostname !== "127.0.0.1") throw new Error("A test reaches only stand-ins");
  const sending = platform.sending as RowSending<Record<string, unknown>>;
  const stopper = new AbortController();
  const target = {
    settings: settingsSchemaOf(platform).parse(settings),
    signal: stopper.signal,
    tokens: {} as Record<string, string>,
    async keepTokens(tokens: Record<string, string>) {
      target.tokens = tokens;
    },
    remote: { id: "", name: "" } as Remote,
    format: formatOf(platform, ...types),
    columns: [],
  } satisfies Target;
  const idTypes = types.map((type) => type.split(":")[0] as string);

  /** A row is one ID, or one for each type, with "" for those that it lacks. */
  function toRow(given: string | string[]) {
    const cells = [given].flat();
    const ids = idTypes.flatMap((type, index) => (cells[index] ? [[type, [cells[index]]]] : []));
    return { id: cells[0] ?? "", ids: Object.fromEntries(ids), tags: {} };
  }

  const known = new Map<string, string[]>();
  const keyOf = ({ ids }) => JSON.stringify(ids);
  const keys = {
    async remember(rows, keysByRow) {
      for (const [index, row] of rows.entries())
        known.set(keyOf(row), [...(known.get(keyOf(row)) ?? []), ...keysByRow[index]]);
    },
    recall: async (rows) => rows.map((row) => known.get(keyOf(row)) ?? []),
    async forget(rows) {
      for (const row of rows) known.delete(keyOf(row));
    },
  };

  return {
    target,
    stop: () => stopper.abort(),
    check: () => platform.check(target),
    list: () => platform.remotes?.list(target),
    /** Makes the remote that later calls go to. */
    async create(name: string) {
      target.remote = (await platform.remotes?.create(target, name)) as Remote;
      return target.remote;
    },
    readStatus: () => platform.remotes?.readStatus?.(target),
    readReceipt: (receipt: string) => sending.receipts?.read(target, receipt),
    async send(action: Action, rows: (string | string[])[], id: string = randomUUID()) {
      const sender = await sending.open(target, false);
      return sender.send({ id, action, rows: rows.map(toRow), keys });
    },
  };
}

/** What the call threw. */
export function failureFrom(call: Promise<unknown> | undefined): Promise<unknown> {
  return Promise.resolve(call).then(
    () => new Error("The call did not fail"),
    (error) => error,
  );
}
