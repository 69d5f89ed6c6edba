import { startS3 } from "../services/s3";
import { receivingFiles } from "./files";
import { startRelay } from "./relay";

const PREFIX = "audiences/";
/** The requests that make an object appear or go, unlike those about a part. */
const CHANGES = /^((PUT|DELETE) (?!\S*uploadId=)|POST \S*uploadId=)/;

/** A real S3 server. */
export async function startS3Receiver() {
  const service = await startS3();
  const { client, bucket: Bucket } = service;
  const { port, username: user, password } = new URL(service.url);
  const relay = await startRelay(Number(port), () => {
    let isChanging = false;
    return {
      request(bytes) {
        isChanging ||= CHANGES.test(bytes.toString("latin1", 0, 2000));
      },
      async answer(bytes) {
        if (!isChanging || bytes.includes("100 Continue")) return;
        isChanging = false;
        await receiver.onChange?.();
      },
    };
  });
  const endpoint = `http://127.0.0.1:${relay.port}`;

  const receiver = {
    ...receivingFiles({
      async names() {
        const names: string[] = [];
        let ContinuationToken: string | undefined;
        do {
          const page = await client.listObjectsV2({ Bucket, Prefix: PREFIX, ContinuationToken });
          names.push(...(page.Contents ?? []).map(({ Key }) => Key.slice(PREFIX.length)));
          ContinuationToken = page.NextContinuationToken;
        } while (ContinuationToken);
        return names.sort();
      },
      read: async (name) =>
        (await client.getObject({ Bucket, Key: PREFIX + name })).Body.transformToString(),
    }),
    settings: { type: "s3", endpoint, bucket: Bucket, prefix: PREFIX, user, password },
    /** Uploads that were begun, and neither completed nor given up. */
    async unfinished(): Promise<string[]> {
      const { Uploads = [] } = await client.listMultipartUploads({ Bucket });
      return Uploads.map(({ Key }) => Key);
    },
    relay,
    violations: relay.errors,
    async close() {
      await relay.stop();
      await service.stop();
    },
  };
  return receiver;
}
