import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { readReport } from "./read";

/** Only this run goes; the others of its series stay. */
export async function deleteReport(
  stores: Stores,
  actor: Actor,
  reportId: string,
): Promise<{ id: string }> {
  const { id, name, definition } = await readReport(stores, reportId);
  await stores.db.$transaction(async (transaction) => {
    const { count } = await transaction.report.deleteMany({ where: { id } });
    if (count === 0) throw new CorralError("report.notFound");
    await recordAudit(transaction, actor, {
      action: "report.delete",
      subjectId: id,
      before: { name, ...definition },
    });
  });
  return { id };
}
