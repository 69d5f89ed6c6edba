import { Prisma } from "#platform/db/generated/client";
import type { Database } from "#platform/db/types";
import type { AuditEntry, AuditPage, AuditQuery, AuditSummary } from "#shared/audit";
import { CorralError } from "#shared/errors";
import { mentions } from "../catalog/mentions";

interface Row {
  id: bigint;
  createdAt: Date;
  actorId: string;
  actorName: string;
  actorKind: string;
  action: string;
  subjectType: string;
  subjectId: string;
  subjectName: string | null;
}

const { sql, join } = Prisma;

const UNRELATED_TO_TAGS = ["account", "invitation", "key", "workspace", "identifierType"];
const NAME_FIELDS = ["audienceName", "name", "email", "key"];
const COLUMNS = sql`id, "createdAt", "actorId", "actorName", "actorKind", action, "subjectType", "subjectId",
  coalesce(${join(NAME_FIELDS.map((field) => sql`after ->> ${field}::text, before ->> ${field}::text`))},
    after -> 'source' ->> 'name') AS "subjectName"`;

function summarise(row: Row): AuditSummary {
  const { action, subjectType, subjectId, subjectName } = row;
  return {
    id: Number(row.id),
    at: row.createdAt.toISOString(),
    actor: { id: row.actorId, name: row.actorName, kind: row.actorKind },
    action,
    subjectType,
    subjectId,
    subjectName,
  };
}

/**
 * A test of an audit entry, given a `hiddenPattern`. If one entry matches, all entries on its subject are hidden,
 * and so are those on links and look-ups that point to that subject.
 */
function isVisible(hidden: string | undefined): Prisma.Sql {
  if (hidden === undefined) return sql`true`;
  return sql`NOT ARRAY["subjectId", after ->> 'packageId', after ->> 'audienceId', before ->> 'audienceId'] && ARRAY(
    SELECT DISTINCT "subjectId" FROM "AuditEntry"
    WHERE "subjectType" NOT IN (${join(UNRELATED_TO_TAGS)})
      AND ${mentions(sql`to_json("subjectId"), before, after`, hidden)})`;
}

/** The list leaves out `before` and `after`, since either may be a rule of several megabytes. */
export async function searchAudit(
  db: Database,
  query: AuditQuery,
  hidden?: string,
): Promise<AuditPage> {
  const { search, actions, actorId, subjectId, from, to, cursor, limit } = query;
  const text = sql`lower(concat_ws(' ', "actorName", action, "subjectId", before::text, after::text))`;
  const conditions = [
    isVisible(hidden),
    search && sql`strpos(${text}, lower(${search})) > 0`,
    actions?.length && sql`action IN (${join(actions)})`,
    actorId && sql`"actorId" = ${actorId}`,
    subjectId && sql`"subjectId" = ${subjectId}`,
    from && sql`"createdAt" >= ${from}::timestamptz`,
    to && sql`"createdAt" < ${to}::timestamptz`,
    cursor && sql`id < ${cursor}`,
  ].flatMap((condition) => condition || []);
  const rows = await db.$queryRaw<Row[]>`
    SELECT ${COLUMNS} FROM "AuditEntry" WHERE ${join(conditions, " AND ")}
    ORDER BY id DESC LIMIT ${limit + 1}`;
  const entries = rows.slice(0, limit).map(summarise);
  return { entries, next: rows.length > limit ? (entries.at(-1)?.id ?? null) : null };
}

export async function readAuditEntry(
  db: Database,
  id: number,
  hidden?: string,
): Promise<AuditEntry> {
  const [row] = await db.$queryRaw<(Row & { before: unknown; after: unknown })[]>`
    SELECT ${COLUMNS}, before, after FROM "AuditEntry" WHERE id = ${id} AND ${isVisible(hidden)}`;
  if (!row) throw new CorralError("audit.notFound", { id: String(id) });
  return { ...summarise(row), before: row.before, after: row.after };
}

/** The values that the log can be filtered by. Links are left out, since there can be any number of them. */
export async function listAuditFilters(
  db: Database,
): Promise<{ actions: string[]; actors: { id: string; name: string }[] }> {
  const actions = await db.auditEntry.groupBy({ by: "action", orderBy: { action: "asc" } });
  const actors = await db.$queryRaw<{ id: string; name: string }[]>`
    SELECT "actorId" AS id, "actorName" AS name FROM "AuditEntry"
    WHERE id IN (SELECT max(id) FROM "AuditEntry" WHERE "actorKind" != 'link' GROUP BY "actorId")
    ORDER BY name`;
  return { actions: actions.map(({ action }) => action), actors };
}
