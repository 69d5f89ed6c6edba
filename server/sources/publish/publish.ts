import type { JobContext } from "../../jobs/define";
import { publishEvents } from "./events";
import { publishLookup } from "./lookup";
import { NOTHING, type Result, type Update } from "./update";
import { publishUsers } from "./users";

function publishMapped(context: JobContext, update: Update): Promise<Result | undefined> {
  const { mapping } = update.definition;
  if (mapping.type === "lookup") return publishLookup(context, update, mapping.key);
  return mapping.type === "events"
    ? publishEvents(context, update, mapping)
    : publishUsers(context, update, mapping);
}

/** Makes what the copy has received visible, and finishes the job. If it fails, what was there keeps serving. */
export async function publishCopy(context: JobContext, update: Update): Promise<Result> {
  const { copy, isWhole } = update;
  const result =
    isWhole || copy.received > copy.published ? await publishMapped(context, update) : undefined;
  return (
    result ??
    context.finish(async (transaction) => {
      await update.commit(transaction, NOTHING);
      return NOTHING;
    })
  );
}
