import type { WriteContext } from "#kernel/jobs/context";
import { withdrawingIfStopped } from "../../imports/withdraw";
import { passCopy } from "../../quality/table-gate";
import { doubtMoved } from "../matching/concerned";
import { publishEvents } from "./events";
import { publishLookup } from "./lookup";
import { withMatching } from "./match-copy";
import { emptyResult, type Result, type Update } from "./update";
import { publishUsers, withdrawFromCopy } from "./users";

function publishMapped(context: WriteContext, update: Update): Promise<Result | undefined> {
  const { mapping } = update.definition;
  if (mapping.type === "lookup") return publishLookup(context, update, mapping.key);
  return mapping.type === "events"
    ? publishEvents(context, update, mapping)
    : publishUsers(context, update, mapping);
}

async function publishIfPassed(context: WriteContext, given: Update): Promise<Result> {
  const { copy, isWhole } = given;
  const hasNews = isWhole || copy.received > copy.published || !!given.misshapen;
  const passage = await passCopy(context, given, hasNews);
  const update: Update = {
    ...given,
    async commit(transaction, outcome) {
      await given.commit(transaction, outcome);
      await passage.commit(transaction);
    },
  };
  // Users may have come for a matched source's rows, though those are as they were.
  const result = hasNews || given.matched ? await publishMapped(context, update) : undefined;
  return (
    result ??
    context.finish(async (transaction) => {
      const nothing = emptyResult(update);
      await update.commit(transaction, nothing);
      return nothing;
    })
  );
}

/** Makes what the copy has received visible, and finishes the job. If it fails, what was there keeps serving. */
export function publishCopy(context: WriteContext, given: Update): Promise<Result> {
  const { mapping } = given.definition;
  return withMatching(context, given, async (update) => {
    if (mapping.type !== "users") return publishIfPassed(context, update);
    if (update.matched) await doubtMoved(update.matched);
    return withdrawingIfStopped(
      () => publishIfPassed(context, update),
      () => withdrawFromCopy(context, update, mapping),
    );
  });
}
