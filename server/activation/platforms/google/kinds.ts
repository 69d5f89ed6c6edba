// A list holds one kind of ID. This says which kind each of Corral's types is.

import type { Remote } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import type { Format } from "#shared/packages";
import type { Hashing } from "#shared/presets";
import { refuseOtherIds, refuseTogether } from "../kit/fit";
import type { Settings } from "./settings";

const NAME = "Google Ads";

interface Kind {
  readonly hash: Hashing;
  readonly keyType: "CONTACT_ID" | "MOBILE_ID" | "USER_ID";
  readonly keySpace?: "IOS" | "ANDROID";
  readonly appSetting?: "iosAppId" | "androidAppId";
}

const KINDS: Readonly<Record<string, Kind>> = {
  email: { hash: "sha256", keyType: "CONTACT_ID" },
  phone: { hash: "sha256", keyType: "CONTACT_ID" },
  idfa: { hash: "none", keyType: "MOBILE_ID", keySpace: "IOS", appSetting: "iosAppId" },
  gaid: { hash: "none", keyType: "MOBILE_ID", keySpace: "ANDROID", appSetting: "androidAppId" },
  user: { hash: "none", keyType: "USER_ID" },
};

export function kindOf(idType: string): Kind {
  const kind = KINDS[idType];
  if (!kind) throw new Error(`Google has no list for ${idType}`);
  return kind;
}

/** A remote's `kind`, such as `CONTACT_ID` or `MOBILE_ID/IOS`. Several have commas between them. */
export function nameKinds(keyTypes: readonly string[], keySpace: string | undefined): string {
  return keyTypes
    .map((keyType) => (keyType === "MOBILE_ID" && keySpace ? `${keyType}/${keySpace}` : keyType))
    .join();
}

function nameKindOf(idType: string): string {
  const { keyType, keySpace } = kindOf(idType);
  return nameKinds([keyType], keySpace);
}

export function checkFit(settings: Settings, format: Format, remote: Remote): void {
  refuseOtherIds(NAME, format, KINDS);
  refuseTogether(NAME, format, (first, second) => nameKindOf(first) !== nameKindOf(second));
  const { idType: type } = format;
  const { keyType, appSetting: setting } = kindOf(type);
  if (remote.id === "" && setting && !settings[setting])
    throw new CorralError("fit.needsSetting", { platform: NAME, type, setting });
  const wanted = nameKindOf(type);
  const { kind, name } = remote;
  if (kind && !kind.split(",").some((held) => held === wanted || held === keyType))
    throw new CorralError("fit.otherKind", { platform: NAME, remote: name, kind, wanted });
}
