import protobuf from "protobufjs";
import { advertisingId, imei, phone, unchanged } from "#engine/identifiers/forms";
import type { Preset } from "./define";

const DATA_TYPES: Readonly<Record<string, number>> = {
  IMEI: 0,
  IDFA: 1,
  IMEI_MD5: 4,
  IDFA_MD5: 5,
  MOBILE_HASH_SHA256: 6,
  OAID: 7,
  OAID_MD5: 8,
};

/** The part of Ocean Engine's schema that is used. It is proto2, so a `dataType` of 0 is written too. */
const DmpData = protobuf
  .parse(`syntax = "proto2";
    message DmpData { repeated IdItem idList = 1; }
    message IdItem { required uint32 dataType = 2; required string id = 3; }`)
  .root.lookupType("DmpData");

/** A line of the file is one message, in Base64. */
function pack(ids: readonly string[], label: string): string {
  const dataType = DATA_TYPES[label];
  if (dataType === undefined) throw new Error(`Ocean Engine has no type ${label}`);
  const message = DmpData.encode({ idList: ids.map((id) => ({ dataType, id })) });
  return Buffer.from(message.finish()).toString("base64");
}

function unpack(line: string): string[] {
  return DmpData.decode(Buffer.from(line, "base64")).idList.map(({ id }: { id: string }) => id);
}

export const oceanengine: Preset = {
  key: "oceanengine",
  name: "Ocean Engine",
  container: {
    kind: "lines",
    extension: "txt",
    zipped: true,
    packing: { idsPerLine: 10_000, pack, unpack },
  },
  defaults: { mostMegabytes: 50, minimum: 0, idfaCase: "upper", phoneForm: "national" },
  assumed: ["minimum", "idfaCase", "phoneForm"],
  types: ({ idfaCase = "upper", phoneForm }) => ({
    idfa: { normalise: advertisingId(idfaCase), labels: { md5: "IDFA_MD5", none: "IDFA" } },
    imei: { normalise: imei, labels: { md5: "IMEI_MD5", none: "IMEI" } },
    oaid: { normalise: unchanged, labels: { md5: "OAID_MD5", none: "OAID" } },
    phone: { normalise: phone(phoneForm), labels: { sha256: "MOBILE_HASH_SHA256" } },
  }),
};
