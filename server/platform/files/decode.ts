import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { CorralError } from "#shared/errors";

export function requireEncoding(label: string): string {
  const encoding = normalizeEncoding(label);
  if (encoding === null || encoding === "replacement") {
    throw new CorralError("file.unknownEncoding", { encoding: label });
  }
  return encoding;
}

/** A byte-order mark wins over the chosen encoding, as in a browser. Bytes that do not decode are refused. */
export async function* decode(
  chunks: AsyncIterable<Uint8Array>,
  encoding: string,
): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const toText = (chunk?: Uint8Array): string => {
    decoder ??= new TextDecoder((chunk && getBOMEncoding(chunk)) ?? encoding, { fatal: true });
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw new CorralError("file.undecodable", { encoding: decoder.encoding }, { cause });
    }
  };
  for await (const chunk of chunks) yield toText(chunk);
  yield toText();
}
