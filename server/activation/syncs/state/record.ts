import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Remote, remoteSchema } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import { type Format, formatSchema } from "#shared/packages";
import { type OpenDestination, openDestination } from "../../destinations/access";
import { withAllOptions } from "../../packages/format";
import type { TagColumn, Target } from "../../platforms/kit/define";
import { platformOf } from "../../platforms/registry";

export const WITH_PARTS = { destination: true, output: { include: { delivery: true } } } as const;
export type SyncRow = Prisma.SyncGetPayload<{ include: typeof WITH_PARTS }>;

export const UNDER_WAY = { state: { in: ["queued", "running"] } };

export async function loadSync(db: Transaction, id: string): Promise<SyncRow> {
  const row = await db.sync.findUnique({ where: { id: toStorableText(id) }, include: WITH_PARTS });
  if (!row) throw new CorralError("sync.notFound");
  return row;
}

export function remoteOf({ remote }: Pick<SyncRow, "remote">): Remote {
  return remoteSchema.parse(remote);
}

export function formatOf({ output }: Pick<SyncRow, "output">): Format {
  return formatSchema.parse(output.format);
}

/** Whether the remote may hold people whom no run will remove. The next run replaces all of a table. */
export function hasUnknownMembers(sync: SyncRow): boolean {
  const { sending } = platformOf(sync.destination.type);
  const isSending = sync.packageId !== null && !sync.isPaused;
  const startsAfresh = isSending && (sync.wantsResend || sync.members === 0);
  const willReplace = startsAfresh && sending.kind === "rows" && sending.canReplace;
  return sync.erasuresAtRestore !== null && !willReplace;
}

/** Updates the sync, and holds its row until the commit. Throws if another job has taken it over. */
export async function updateOwn(
  transaction: Transaction,
  { id, jobId }: Pick<SyncRow, "id" | "jobId">,
  data: Prisma.SyncUncheckedUpdateManyInput = {},
): Promise<void> {
  const { count } = await transaction.sync.updateMany({
    where: { id, jobId },
    data: { ...data, jobId },
  });
  if (count === 0) throw new CorralError("job.interrupted");
}

function columnsOf({ whole }: Catalog, { columns }: Format): TagColumn[] {
  return columns.map((key) => {
    const { kind = "choice", multiple = false } = whole.findTag(key) ?? {};
    return { key, kind, multiple };
  });
}

export interface OpenSync extends OpenDestination {
  readonly target: Target;
}

export async function openSync(
  stores: Stores,
  sync: SyncRow,
  signal: AbortSignal,
): Promise<OpenSync> {
  const destination = openDestination(stores, sync.destination, signal);
  const format = await withAllOptions(stores.db, formatOf(sync));
  const columns = columnsOf(await stores.catalog.read(), format);
  return {
    ...destination,
    target: { ...destination.access, remote: remoteOf(sync), format, columns },
  };
}
