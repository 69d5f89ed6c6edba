import { Readable } from "node:stream";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { Package as PackageRow } from "../db/generated/client";
import { toStorableText } from "../db/json";
import { CorralError } from "../shared/errors";
import type { Stores } from "../stores";
import { fileNameOf, linkState } from "./read";
import { hashToken } from "./tokens";

export async function sendFile(
  { files }: Stores,
  request: Request,
  row: PackageRow,
): Promise<Response> {
  if (!row.fileKey) throw new CorralError("package.notReady");
  const body = request.method === "HEAD" ? null : Readable.toWeb(await files.read(row.fileKey));
  return new Response(body as ReadableStream | null, {
    headers: {
      "content-type": "text/plain; charset=utf-8",
      "content-length": String(row.bytes),
      "content-disposition": `attachment; filename="${fileNameOf(row)}"`,
      "cache-control": "private, no-store",
      "x-content-type-options": "nosniff",
      etag: `"${row.sha256}"`,
    },
  });
}

/** The token is the whole credential. */
export async function servePackageLink(
  stores: Stores,
  request: Request,
  token: string,
): Promise<Response> {
  const link = await stores.db.packageLink.findUnique({
    where: { tokenHash: hashToken(token) },
    include: { package: true },
  });
  if (!link) throw new CorralError("link.notFound");
  const state = linkState(link);
  if (state !== "active") throw new CorralError(`link.${state}`);
  if (request.method === "GET") {
    const userAgent = toStorableText(request.headers.get("user-agent") ?? "").slice(0, 200);
    const { audienceName, idType, hash } = link.package;
    const puller: Actor = { id: link.id, name: link.name, kind: "link", scopes: [] };
    await stores.db.$transaction(async (transaction) => {
      await transaction.packagePull.create({ data: { linkId: link.id, userAgent } });
      await recordAudit(transaction, puller, {
        action: "package.pull",
        subjectType: "package",
        subjectId: link.packageId,
        after: { audienceName, idType, hash, userAgent },
      });
    });
  }
  return sendFile(stores, request, link.package);
}
