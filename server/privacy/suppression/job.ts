import type { z } from "zod";
import { IS_DIGEST, withCanonicalForms } from "../../audiences/lists/match";
import { recordAudit } from "../../audit/record";
import type { Actor } from "../../auth/actor";
import type { Catalog, CatalogIdentifierType } from "../../catalog/catalog";
import { toStorableText } from "../../db/json";
import { removeLooseFiles } from "../../files/loose";
import { PhoneParser, requireCountry } from "../../identifiers/phones";
import { digestsOfSpellings } from "../../identifiers/spellings";
import { defineJob, type JobContext } from "../../jobs/define";
import { startJob } from "../../jobs/enqueue";
import { CorralError } from "../../shared/errors";
import { hashSchema, USER_ID_TYPE } from "../../shared/identifiers";
import { type Notice, notice } from "../../shared/notices";
import {
  idFileSchema,
  type SuppressionRequest,
  type SuppressionResult,
  suppressionChoicesSchema,
} from "../../shared/privacy";
import { foldName } from "../../shared/text";
import { type Run, withRun } from "../../snapshots/run";
import type { Stores } from "../../stores";
import { discardUploads } from "../../uploads/retention";
import { findCode } from "../../users/user";
import { raw, sql } from "../../warehouse/sql";
import { openIdFile, stageIds, toIdFile } from "../id-file";
import { findSuppressed } from "./users";

const inputSchema = idFileSchema.extend(suppressionChoicesSchema.shape);
type Input = z.infer<typeof inputSchema>;

function findType(catalog: Catalog, idType: string): CatalogIdentifierType | undefined {
  const type = idType === USER_ID_TYPE ? undefined : catalog.requireIdentifierType(idType);
  if (type?.hash) throw new CorralError("package.hashedType", { type: idType });
  return type;
}

/** Writes each entry's digests to every shard, under the change. */
async function writeDigests(
  run: Run,
  input: Input,
  change: number,
): Promise<{ entries: number; warnings: Notice[] }> {
  const { stores, catalog, options } = run;
  const type = findType(catalog, input.idType);
  const bench = await run.bench("scratch");
  const list = await openIdFile(stores, catalog, input, input.idType);
  const isUser = async (text: string): Promise<boolean> =>
    !type && (await findCode(stores.warehouse, catalog, text, options)) !== undefined;
  const { entries, warnings } = await stageIds(bench, list, isUser);

  const country = input.country ?? catalog.workspace.defaultCountry;
  const phones = new PhoneParser(bench, country ? requireCountry(country) : undefined);
  const canonical = await withCanonicalForms(entries, type, phones).finally(() => phones.close());
  const digests = digestsOfSpellings(type, raw("canonical"), hashSchema.options);
  // A number that could not be read may be any spelling of a user's, just as a digest may.
  const isUnread =
    type?.form === "phone" ? sql`NOT (startsWith(canonical, '+') OR ${IS_DIGEST})` : sql`false`;
  const made = sql`arrayMap(digest -> (digest, toBool(${isUnread})), ${digests})`;
  await bench.run(sql`
    INSERT INTO suppressed_ids SELECT ${change}, ${input.idType}, listed.1, listed.2 FROM ${canonical}
    ARRAY JOIN arrayConcat(${made}, if(${IS_DIGEST}, [(unhex(entry), true)], [])) AS listed`);
  await stores.warehouse.copyToOtherShards(
    raw("suppressed_ids"),
    sql`SELECT * FROM suppressed_ids WHERE change = ${change}`,
    options,
  );

  const { count } = await bench.row<{ count: number }>(
    sql`SELECT count() AS count FROM (SELECT 1 FROM ${canonical} GROUP BY canonical)`,
  );
  const unreadable = phones.unreadable.count;
  return {
    entries: count,
    warnings:
      unreadable > 0
        ? [...warnings, notice("list.unreadablePhones", { count: unreadable })]
        : warnings,
  };
}

async function changeList(context: JobContext, input: Input): Promise<SuppressionResult> {
  const { stores, actor, jobId } = context;
  const { action, idType, uploadId } = input;
  const note = toStorableText(input.note);
  const { id } = await stores.db.suppressionChange.create({
    data: { action, idType, note, createdBy: actor.name },
  });
  return withRun(context, async (run) => {
    const { entries, warnings } = await writeDigests(run, input, id);
    await stores.db.$transaction(async (transaction) => {
      await transaction.suppressionChange.update({
        where: { id },
        data: { entries, committedAt: new Date() },
      });
      await recordAudit(transaction, actor, {
        action: `suppression.${action}`,
        subjectType: "job",
        subjectId: jobId,
        after: { name: note, idType, entries },
      });
    });
    context.progress(0.5, notice("list.matching"));
    const [suppressed = 0] = await run.count(await findSuppressed(run));
    return context.finish(async (transaction) => {
      await discardUploads(transaction, { id: uploadId });
      return { entries, suppressed, warnings };
    });
  });
}

export const suppressJob = defineJob({
  kind: "suppress",
  // One at a time, so that an addition and a removal take effect in the order they were asked for.
  lane: "erasure",
  scope: "privacy:write",
  input: inputSchema,
  run: (context, input) =>
    changeList(context, input).finally(() => removeLooseFiles(context.stores)),
});

export async function startSuppression(
  stores: Stores,
  actor: Actor,
  request: SuppressionRequest,
): Promise<{ jobId: string }> {
  const { action, country, note } = request;
  const idType = foldName(request.idType);
  const catalog = await stores.catalog.read();
  findType(catalog, idType);
  if (country !== undefined) requireCountry(country);
  const file = await toIdFile(stores, request);
  await openIdFile(stores, catalog, file, idType);
  return startJob(
    stores,
    actor,
    suppressJob,
    { ...file, action, idType, country, note: toStorableText(note) },
    note || idType,
  );
}
