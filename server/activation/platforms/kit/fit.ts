// Checks that several platforms make in `checkFit`.

import { CorralError } from "#shared/errors";
import { type Format, idsOf } from "#shared/packages";
import type { Hashing } from "#shared/presets";

/** An API may take less than the files of the platform's preset do, such as no raw addresses. */
export function refuseOtherIds(
  platform: string,
  format: Format,
  taken: Readonly<Record<string, { readonly hash: Hashing }>>,
): void {
  for (const id of idsOf(format)) {
    const type = id.idType;
    if (!Object.hasOwn(taken, type)) {
      const known = Object.keys(taken).join(", ");
      throw new CorralError("fit.noSuchType", { platform, type, known });
    }
    const hash = id.hash ?? "none";
    const known = taken[type]?.hash ?? "none";
    if (hash !== known) throw new CorralError("fit.noSuchHash", { platform, type, hash, known });
  }
}

/** Refuses the first two of the format's types that `clash`. */
export function refuseTogether(
  platform: string,
  format: Format,
  clash: (first: string, second: string) => boolean,
): void {
  const types = idsOf(format).map(({ idType }) => idType);
  for (const [index, first] of types.entries()) {
    const second = types.slice(index + 1).find((type) => clash(first, type));
    if (second) throw new CorralError("fit.typesApart", { platform, first, second });
  }
}
