import { Readable } from "node:stream";
import type { S3, S3ClientConfig } from "@aws-sdk/client-s3";
import { CorralError } from "#shared/errors";
import type { S3Settings } from "../config/settings";
import { checkedKey, type FileStore, isKey } from "./store";

// S3 takes 10,000 parts, so a file may have 156 GiB. A write holds only the parts under way.
const PART_BYTES = 16 * 2 ** 20;
const PARTS_AT_ONCE = 2;
const CONNECTION_TIMEOUT_MS = 10_000;

/** Alibaba OSS, Tencent COS, Huawei OBS and Volcengine TOS refuse a bucket in the path. Other servers seldom have a name for each bucket. */
const ADDRESSED_BY_HOST =
  /\.(aliyuncs\.com|myqcloud\.com|tencentcos\.cn|myhuaweicloud\.com|i?volces\.com)$/;

function isAddressedByPath(endpoint: string | undefined): boolean {
  return endpoint !== undefined && !ADDRESSED_BY_HOST.test(new URL(endpoint).hostname);
}

export async function openS3Client(
  { endpoint, region, credentials, addressing, ca }: Omit<S3Settings, "bucket" | "prefix">,
  { socketTimeout, ...config }: S3ClientConfig & { socketTimeout?: number } = {},
): Promise<S3> {
  // The SDK's notice about future releases would break the log's one JSON line per entry.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  // Imported late, so that a server without S3 does not pay for loading it.
  const { S3 } = await import("@aws-sdk/client-s3");
  return new S3({
    ...config,
    endpoint,
    region,
    credentials: credentials && { ...credentials },
    forcePathStyle: addressing ? addressing === "path" : isAddressedByPath(endpoint),
    // Many S3-compatible servers refuse the checksums that the SDK otherwise adds.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    // A download holds its connection for as long as the reader takes, so none may wait for another.
    requestHandler: {
      connectionTimeout: CONNECTION_TIMEOUT_MS,
      socketTimeout,
      httpAgent: { maxSockets: Infinity },
      httpsAgent: { maxSockets: Infinity, ca },
    },
  });
}

/** Fails at once if the bucket cannot be reached with these credentials. */
export async function openS3Store(settings: S3Settings): Promise<FileStore> {
  const client = await openS3Client(settings);
  const { paginateListObjectsV2 } = await import("@aws-sdk/client-s3");
  const { Upload } = await import("@aws-sdk/lib-storage");
  const { bucket, prefix } = settings;
  const objectOf = (key: string): { Bucket: string; Key: string } => ({
    Bucket: bucket,
    Key: prefix + checkedKey(key),
  });

  function explain(cause: NodeJS.ErrnoException): never {
    if (cause.name === "NoSuchKey") throw new CorralError("files.missing", {}, { cause });
    const reason = cause.message || (cause.code ?? cause.name);
    throw new CorralError("files.unavailable", { bucket, reason }, { cause });
  }

  // Unlike HEAD, a listing comes back with the reason for a refusal.
  await client.listObjectsV2({ Bucket: bucket, Prefix: prefix, MaxKeys: 1 }).catch((error) => {
    client.destroy();
    explain(error);
  });

  return {
    async write(key, stream): Promise<{ bytes: number }> {
      let bytes = 0;
      let sourceFailure: unknown;
      async function* counted(): AsyncIterable<Uint8Array> {
        try {
          for await (const chunk of stream) {
            bytes += chunk.length;
            yield chunk;
          }
        } catch (error) {
          sourceFailure = error;
          throw error;
        }
      }
      const params = { ...objectOf(key), Body: Readable.from(counted(), { objectMode: false }) };
      await new Upload({ client, params, partSize: PART_BYTES, queueSize: PARTS_AT_ONCE })
        .done()
        .catch((error) => (sourceFailure ? Promise.reject(sourceFailure) : explain(error)));
      return { bytes };
    },

    async read(key, range): Promise<Readable> {
      const request = { ...objectOf(key), Range: range && `bytes=${range.start}-${range.end}` };
      return client.getObject(request).then(
        ({ Body }) => Body as Readable,
        // A range that starts past the end, as any does in an empty file, holds no bytes.
        (error) => (error.name === "InvalidRange" ? Readable.from([]) : explain(error)),
      );
    },

    async list(): ReturnType<FileStore["list"]> {
      const files: { key: string; bytes: number }[] = [];
      try {
        const pages = paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: prefix });
        for await (const { Contents = [] } of pages) {
          for (const { Key = "", Size = 0 } of Contents) {
            files.push({ key: Key.slice(prefix.length), bytes: Size });
          }
        }
      } catch (error) {
        explain(error as Error);
      }
      return files.filter(({ key }) => isKey(key));
    },

    async remove(key): Promise<void> {
      await client.deleteObject(objectOf(key)).catch(explain);
    },

    close: () => client.destroy(),
  };
}
