import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { auth as readBasicAuth } from "hono/utils/basic-auth";
import { hashToken } from "#kernel/actor/tokens";
import { problemResponse } from "#kernel/procedure/problem";
import type { Stores } from "#kernel/stores";
import type { PackageLink } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import { CorralError, isCorralError } from "#shared/errors";
import { figuresSchema, formatSchema } from "#shared/packages";
import type { StoredFile } from "../packages/files/store";
import { linesIn } from "../packages/files/write";
import { layoutOf } from "../packages/format";
import { CHANGES, linkState, MANIFEST } from "../packages/read-links";
import { sendFile, withoutRange } from "../packages/send-file";
import { checkListedFile } from "../packages/trim/listed-file";
import { watchDelivery } from "./connection";
import { findCurrentOffer, findEdition } from "./offers";
import { beginPull, continuesAnother, type Offer } from "./pulls";

type Env = { Bindings: HttpBindings };

const HEADERS: Readonly<Record<number, Record<string, string>>> = {
  401: { "www-authenticate": 'Basic realm="Corral package", charset="UTF-8"' },
  503: { "retry-after": "30" },
};

async function admit({ db }: Stores, request: Request, token: string): Promise<PackageLink> {
  const link = await db.packageLink.findUnique({ where: { tokenHash: hashToken(token) } });
  if (!link) throw new CorralError("link.notFound");
  const state = linkState(link);
  if (state !== "active") throw new CorralError(`link.${state}`);
  const given = readBasicAuth(request);
  if (
    link.passwordHash &&
    (given?.username !== link.userName || hashToken(given.password) !== link.passwordHash)
  ) {
    throw new CorralError("link.wrongPassword");
  }
  return link;
}

function describeOffer({ target, edition, files, isChanges, since }: Offer, base: string): object {
  const { format, label } = layoutOf(formatSchema.parse(target.format));
  const list = (prefix: string): object => {
    const chosen = files.filter(({ name }) => name.startsWith(prefix));
    const listed = chosen.map(({ key: _key, ...file }) => ({
      ...file,
      url: `${base}/${edition}/${file.name}`,
    }));
    return { lines: linesIn(chosen), files: listed };
  };
  const { preset, idType, hash, moreIds } = format;
  const head = {
    packageId: target.id,
    edition: target.edition,
    builtAt: target.builtAt,
    preset,
    idType,
    hash,
    moreIds,
    label,
  };
  return isChanges
    ? { ...head, since, add: list("add"), remove: list("remove") }
    : { ...head, members: figuresSchema.parse(target.figures).members, ...list("") };
}

function readSince(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d{1,9}$/.test(text)) throw new CorralError("link.badSince");
  return Number(text);
}

/** The files of the current offer were checked just now. Those of a named edition may be from long ago. */
async function sendOffered(
  stores: Stores,
  { req, env }: Pick<Context<Env>, "req" | "env">,
  link: PackageLink,
  offer: Offer,
  listed: StoredFile,
  isOfEdition: boolean,
): Promise<Response> {
  const { target, optOutState, isChanges } = offer;
  const listing = { packageId: target.id, optOutState, hasColumns: !isChanges };
  const isRemoval = isChanges && listed.name.startsWith("remove");
  const { file, gaps } =
    isOfEdition && !isRemoval
      ? await checkListedFile(stores, listing, listed)
      : { file: listed, gaps: [] };

  // A copy with lines taken out is sent whole, since no range of it continues the listed file.
  const isCopy = file !== listed;
  const { headers } = req.raw;
  const userAgent = toStorableText(headers.get("user-agent") ?? "").slice(0, 200);
  return sendFile(stores, isCopy ? withoutRange(req.raw) : req.raw, file, async (sent) => {
    const span = isCopy ? { start: 0, end: listed.bytes } : sent;
    const pull = { ...span, fileName: listed.name, userAgent };
    const namesItsFile = isOfEdition || headers.has("if-range");
    if (!namesItsFile && (await continuesAnother(stores, link.id, offer, pull))) {
      throw new CorralError("link.changedMidway");
    }
    return beginPull(stores, link, offer, pull, gaps, watchDelivery(env));
  });
}

async function serve(
  stores: Stores,
  { req, env }: Context<Env>,
  { token, name, edition }: { token: string; name: string; edition?: string },
): Promise<Response> {
  const request = req.raw;
  const link = await admit(stores, request, token);
  const wantsChanges = name === CHANGES || /^(add|remove)(-part\d+)?\.\w+$/.test(name);
  const offer = await (edition
    ? findEdition(stores, link, Number(edition))
    : findCurrentOffer(stores, link, wantsChanges, readSince(req.query("since"))));
  if (name === (offer.isChanges ? CHANGES : MANIFEST)) {
    return Response.json(describeOffer(offer, `${stores.settings.publicUrl}/p/${token}`));
  }
  const file = offer.files.find((candidate) => candidate.name === name);
  if (!file) {
    // A split file is not served under its plain name, since its first part would be taken for the whole.
    const isInParts = offer.files.some(
      (candidate) => candidate.name.replace(/-part\d+\./, ".") === name,
    );
    throw new CorralError(isInParts ? "link.inParts" : "link.noSuchFile", {
      list: offer.isChanges ? CHANGES : MANIFEST,
    });
  }
  return sendOffered(stores, { req, env }, link, offer, file, edition !== undefined);
}

function refuse(error: unknown): Response {
  if (!isCorralError(error)) throw error;
  return problemResponse(error, HEADERS[error.status]);
}

/** /p. The token in the path is the credential, so nothing here is logged. */
export function createLinkRoutes(stores: Stores): Hono<Env> {
  return new Hono<Env>()
    .get("/:token/:name", (context) => serve(stores, context, context.req.param()).catch(refuse))
    .get("/:token/:edition{[1-9][0-9]{0,8}}/:name", (context) =>
      serve(stores, context, context.req.param()).catch(refuse),
    );
}
