import { recordAudit } from "../../audit/record";
import type { Actor } from "../../auth/actor";
import { CorralError } from "../../shared/errors";
import type { Stores } from "../../stores";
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
      subjectType: "report",
      subjectId: id,
      before: { name, ...definition },
    });
  });
  return { id };
}
