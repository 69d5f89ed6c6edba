import { PbfReader, PbfWriter } from "pbf";
import { advertisingId, imei, phone, unchanged } from "../../engine/identifiers/forms";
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

/** A `DmpData` message in Base64. The schema is proto2, so a `dataType` of 0 is written too. */
function pack(ids: readonly string[], label: string): string {
  const dataType = DATA_TYPES[label];
  if (dataType === undefined) throw new Error(`Ocean Engine has no type ${label}`);
  const message = new PbfWriter();
  const writeItem = (id: string): void => {
    message.writeVarintField(2, dataType);
    message.writeStringField(3, id);
  };
  for (const id of ids) message.writeMessage(1, writeItem, id);
  return Buffer.from(message.finish()).toString("base64");
}

function unpack(line: string): string[] {
  const readItem = (field: number, ids: string[], item: PbfReader): void => {
    if (field === 3) ids.push(item.readString());
  };
  return new PbfReader(Buffer.from(line, "base64")).readFields<string[]>((field, ids, message) => {
    if (field === 1) message.readMessage(readItem, ids);
  }, []);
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
