// An object appears only when its upload is complete, so S3 needs no temporary name.

import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import type { CompletedPart, S3ServiceException } from "@aws-sdk/client-s3";
import { openS3Client } from "#platform/files/s3";
import type { Access, FileSender } from "../kit/define";
import { Denied, type PlatformFailure, Stopped, Throttled, Unavailable } from "../kit/failures";
import { pathUnder, piecesOf } from "../kit/files";
import { reasonOf, SILENCE_MS, TIDYING_MS } from "../kit/patience";
import type { Settings } from "./settings";

/** S3 takes 10,000 parts, so a file may have 78 GiB. */
export const PART_BYTES = 8 * 2 ** 20;

/** These come with a status of 400 or 404, but another try may pass. */
const PASSING = ["RequestTimeout", "BadDigest", "IncompleteBody", "NoSuchUpload"];

function failureOf(error: Error & Partial<S3ServiceException>): PlatformFailure {
  const { name, $metadata } = error;
  const status = $metadata?.httpStatusCode;
  if (status === undefined) return new Unavailable(reasonOf(error));
  const reason = `HTTP ${status} ${name}: ${error.message}`;
  if (status === 429 || name === "SlowDown") return new Throttled(reason);
  if (status === 401 || status === 403) return new Denied(reason);
  const mayPass = status < 300 || status === 408 || status >= 500 || PASSING.includes(name);
  return mayPass ? new Unavailable(reason) : new Stopped(reason);
}

/** The server checks the digest, and a bucket with Object Lock takes nothing without one. */
function withDigest(Body: Buffer): { Body: Buffer; ContentMD5: string } {
  return { Body, ContentMD5: createHash("md5").update(Body).digest("base64") };
}

export async function openBucket({ settings, signal }: Access<Settings>): Promise<FileSender> {
  const { endpoint, region, bucket: Bucket, prefix, user, password, addressing, ca } = settings;
  const credentials = { accessKeyId: user, secretAccessKey: password };
  const client = await openS3Client(
    { endpoint, region, credentials, addressing, ca },
    // An endpoint in this machine's environment is meant for Corral's own files.
    { ignoreConfiguredEndpointUrls: true, socketTimeout: SILENCE_MS, maxAttempts: 2 },
  );
  const options = { abortSignal: signal };
  const keyOf = (name: string): string => pathUnder(prefix.replace(/^\/+/, ""), name);

  function explain(error: Error): never {
    signal.throwIfAborted();
    throw failureOf(error);
  }

  /** It has a signal of its own, since the run's may be why the upload ended. */
  async function abandon(Key: string, UploadId: string | undefined): Promise<void> {
    const abortSignal = AbortSignal.timeout(TIDYING_MS);
    await client.abortMultipartUpload({ Bucket, Key, UploadId }, { abortSignal }).catch(() => {});
  }

  /** The parts that a killed run left. A key that may not list uploads can still send. */
  async function abandonEarlier(Key: string): Promise<void> {
    const listed = await client
      .listMultipartUploads({ Bucket, Prefix: Key }, options)
      .catch(() => undefined);
    signal.throwIfAborted();
    for (const upload of listed?.Uploads ?? [])
      if (upload.Key === Key) await abandon(Key, upload.UploadId);
  }

  async function putInParts(
    Key: string,
    first: Buffer,
    others: AsyncIterable<Buffer>,
  ): Promise<void> {
    const { UploadId } = await client
      .createMultipartUpload({ Bucket, Key }, options)
      .catch(explain);
    const Parts: CompletedPart[] = [];
    async function putPart(piece: Buffer): Promise<void> {
      const PartNumber = Parts.length + 1;
      const { ETag } = await client
        .uploadPart({ Bucket, Key, UploadId, PartNumber, ...withDigest(piece) }, options)
        .catch(explain);
      Parts.push({ PartNumber, ETag });
    }
    try {
      await putPart(first);
      for await (const piece of others) await putPart(piece);
      await client
        .completeMultipartUpload({ Bucket, Key, UploadId, MultipartUpload: { Parts } }, options)
        .catch(explain);
    } catch (error) {
      await abandon(Key, UploadId);
      throw error;
    }
  }

  return {
    async put(name: string, bytes: Readable) {
      const Key = keyOf(name);
      const pieces = piecesOf(bytes, PART_BYTES, signal);
      await abandonEarlier(Key);
      const first = (await pieces.next()).value ?? Buffer.alloc(0);
      if (first.length === PART_BYTES) return putInParts(Key, first, pieces);
      await client.putObject({ Bucket, Key, ...withDigest(first) }, options).catch(explain);
    },
    async remove(name) {
      await client
        .deleteObject({ Bucket, Key: keyOf(name) }, options)
        // Amazon answers with success, but Google's storage does not.
        .catch((error: Error) => error.name === "NoSuchKey" || explain(error));
    },
    close: async () => client.destroy(),
  };
}
