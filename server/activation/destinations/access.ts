// Unseals a destination for use, and turns its platform's failures into messages that hold no secret.

import { seal, unseal } from "#kernel/actor/sealing";
import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import type { Access, Platform } from "../platforms/kit/define";
import { Denied, PlatformFailure, Throttled, Unavailable } from "../platforms/kit/failures";
import { platformOf } from "../platforms/registry";
import type { Values } from "./settings";

const LONGEST_REASON = 400;
/** A shorter secret would be found in ordinary words. */
const SHORTEST_SECRET = 4;

/** By ID, or else by name. */
export async function findDestination(db: Transaction, reference: string): Promise<DestinationRow> {
  const row =
    (await db.destination.findUnique({ where: { id: reference } })) ??
    (await db.destination.findUnique({ where: { foldedName: foldName(reference) } }));
  if (!row) throw new CorralError("destination.notFound", { destination: reference });
  return row;
}

export function sealValues({ settings }: Stores, values: Values): string {
  return seal(settings.secret, "destinations", JSON.stringify(values));
}

/** Undefined if `CORRAL_SECRET` has changed. */
export function unsealValues({ settings }: Stores, sealed: string): Values | undefined {
  const text = unseal(settings.secret, "destinations", sealed);
  return text === undefined ? undefined : JSON.parse(text);
}

export interface OpenDestination {
  readonly row: DestinationRow;
  readonly platform: Platform;
  readonly access: Access;
  /** A platform's text, without the secrets that it may quote, and short enough to show. */
  clean(reason: string): string;
  /** For a `catch`: says a platform's failure in Corral's words, and throws anything else as it is. */
  explain(cause: unknown): never;
}

function describeFailure(
  failure: PlatformFailure,
  { remedy }: Platform,
  params: { name: string; reason: string },
): CorralError {
  if (failure instanceof Denied)
    return new CorralError("destination.denied", {
      ...params,
      remedy: remedy.en,
      remedyZh: remedy.zh,
    });
  if (failure instanceof Throttled) return new CorralError("destination.throttled", params);
  const code = failure instanceof Unavailable ? "destination.unavailable" : "destination.stopped";
  return new CorralError(code, params);
}

export function openDestination(
  stores: Stores,
  row: DestinationRow,
  signal: AbortSignal,
): OpenDestination {
  const { id, name } = row;
  const platform = platformOf(row.type);
  const secrets = unsealValues(stores, row.secrets);
  if (!secrets) throw new CorralError("destination.otherSecret", { name });
  const tokens = { ...(row.tokens && unsealValues(stores, row.tokens)) } as Record<string, string>;

  async function keepTokens(renewed: Record<string, string>): Promise<void> {
    Object.assign(tokens, renewed);
    // Tokens that came from secrets which have been replaced meanwhile are not kept.
    await stores.db.destination.updateMany({
      where: { id, secrets: row.secrets },
      data: { tokens: sealValues(stores, tokens) },
    });
  }

  function clean(reason: string): string {
    // A header such as `Bearer TOKEN` may be quoted in part, and a token in an address is encoded.
    const hidden = Object.values({ ...secrets, ...tokens })
      .map(String)
      .flatMap((secret) => [secret, encodeURIComponent(secret), secret.split(" ").at(-1) ?? ""])
      .filter(({ length }) => length >= SHORTEST_SECRET);
    const text = hidden.reduce((rest, secret) => rest.replaceAll(secret, "…"), reason);
    return text.slice(0, LONGEST_REASON).toWellFormed();
  }

  return {
    row,
    platform,
    access: { settings: { ...(row.settings as Values), ...secrets }, signal, tokens, keepTokens },
    clean,
    explain(cause) {
      if (!(cause instanceof PlatformFailure)) throw cause;
      throw describeFailure(cause, platform, { name, reason: clean(cause.message) });
    },
  };
}
