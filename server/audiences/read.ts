import pLimit from "p-limit";
import { estimateRule } from "../estimates/estimate";
import type { Audience, AudienceList, AudienceSummary, CurrentCount } from "../shared/audiences";
import { CorralError, isCorralError } from "../shared/errors";
import type { Drawing } from "../shared/graph/drawing";
import type { RuleContent } from "../shared/rule";
import type { Stores } from "../stores";
import { findDependants } from "./dependants";

const COUNTS_AT_ONCE = 3;

/** Asks nothing of the warehouse, so it answers at once. */
export async function listSummaries(stores: Stores, onlyId?: string): Promise<AudienceSummary[]> {
  const dependants = findDependants(await stores.catalog.read());
  const rows = await stores.db.audience.findMany({
    where: { id: onlyId },
    omit: { rule: true },
    include: {
      versions: { select: { count: true, authorName: true }, orderBy: { number: "desc" }, take: 1 },
    },
    orderBy: [{ updatedAt: "desc" }, { foldedName: "asc" }],
  });
  return rows.map(
    ({ id, name, description, version, versions: [latest], createdAt, updatedAt }) => ({
      id,
      name,
      description,
      version,
      savedCount: Number(latest?.count ?? 0),
      savedBy: latest?.authorName ?? "",
      createdAt: createdAt.toISOString(),
      updatedAt: updatedAt.toISOString(),
      usedBy: dependants.get(id) ?? [],
    }),
  );
}

/** An audience that cannot be counted says why, and fails nothing that merely shows it. */
async function countNow(
  stores: Stores,
  rule: RuleContent,
  signal?: AbortSignal,
): Promise<CurrentCount> {
  signal?.throwIfAborted();
  try {
    return { count: (await estimateRule(stores, rule, signal)).count, problem: null };
  } catch (error) {
    if (!isCorralError(error)) {
      throw error;
    }
    return { count: null, problem: error.notice };
  }
}

export async function listAudiences(stores: Stores, signal?: AbortSignal): Promise<AudienceList> {
  const audiences = await pLimit(COUNTS_AT_ONCE).map(
    await listSummaries(stores),
    async (summary) => {
      const rule: RuleContent = { version: 1, root: { type: "audience", audience: summary.id } };
      return { ...summary, ...(await countNow(stores, rule, signal)) };
    },
  );
  return { audiences };
}

/** The current version as it was stored, neither checked nor counted, so a broken one opens too. */
export async function openAudience(
  stores: Stores,
  audience: string,
): Promise<AudienceSummary & { rule: RuleContent; drawing: Drawing | null }> {
  const { id } = (await stores.catalog.read()).requireAudience(audience);
  const [summary] = await listSummaries(stores, id);
  const stored =
    summary &&
    (await stores.db.audienceVersion.findUnique({
      where: { audienceId_number: { audienceId: id, number: summary.version } },
    }));
  if (!summary || !stored) {
    throw new CorralError("audience.notFound", { audience });
  }
  return {
    ...summary,
    rule: stored.rule as unknown as RuleContent,
    drawing: stored.drawing as Drawing | null,
  };
}

export async function getAudience(
  stores: Stores,
  audience: string,
  signal?: AbortSignal,
): Promise<Audience> {
  const { drawing: _drawing, ...opened } = await openAudience(stores, audience);
  return { ...opened, ...(await countNow(stores, opened.rule, signal)) };
}
