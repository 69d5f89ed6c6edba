// Publishes a load that Node holds whole. Its layer depends on those beneath it, so each try writes it anew.

import { holdingTracking } from "#engine/event-store/batches";
import { eraseLatecomers } from "#engine/layers/erased";
import type { Outcome, Publication, Terms } from "#engine/layers/outcome";
import { forgetFolded } from "#engine/layers/small/warm";
import { type SmallLoad, writeSmall } from "#engine/layers/small/write";
import { holdErased } from "#engine/rules/layers";
import type { Catalog } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import { TRACKING_SOURCE } from "#shared/tags";
import { stakesOn } from "../withdrawals/stakes";
import { isBare } from "./bare-ids";
import { checkCompatible } from "./compatible";
import { concernsAllPersons, takesNewest } from "./parts/policies";
import { withSmallParts } from "./parts/small-load";
import { type Conclusion, commit, STEP } from "./publish";
import { TagGate } from "./tag-gate";

/** Thrown, with nothing published, if the load has to go through `publishLayer` after all. */
export class NeedsCare extends Error {}

/**
 * Whether a load of these tags, other than tracking, has to go through `publishLayer`. That keeps withdrawn consents
 * withdrawn, and gives the quality rules figures that leave out the erased.
 */
export function needsCare(catalog: Catalog, tags: readonly { name: string }[]): boolean {
  return tags.some(
    ({ name }) =>
      stakesOn(catalog, name).length > 0 || holdErased(catalog.findTag(name)?.layers ?? []),
  );
}

/** As `publishLayer`. */
export async function publishSmall<Result>(
  context: WriteContext,
  load: SmallLoad,
  terms: Terms,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { stores, actor } = context;
  const isTracked = terms.source.type === TRACKING_SOURCE;
  const gate = await TagGate.open(context, terms, load.tags);
  function write<Then>(
    catalog: Catalog,
    then: (publication: Publication, outcome: Outcome) => Promise<Then>,
  ): Promise<Then> {
    checkCompatible(catalog, load.tags, terms);
    const isTooWide =
      concernsAllPersons(catalog, load.tags, terms.replace) ||
      (terms.replace && load.tags.some((tag) => takesNewest(catalog, tag)));
    if (isBare(load, terms) || isTooWide || (!isTracked && needsCare(catalog, load.tags)))
      throw new NeedsCare();
    return withSmallParts(context, catalog, load, isTracked, async (combined, parts) => {
      const { newLayer, outcome } = await writeSmall(context, catalog, combined, terms.replace);
      return then({ ...terms, newLayer, parts }, outcome);
    });
  }
  await gate.rehearse(({ catalog }) => write(catalog, async (_, outcome) => outcome));

  async function tryToPublish(): Promise<Result> {
    const cached = await stores.catalog.read();
    // The cached catalog does not know of the codes that this load has given out, which rules and erasures read.
    const isEnough = isTracked && cached.workspace.erasures === load.readAt.erasures;
    const catalog = isEnough ? cached : await loadCatalogFor(actor, stores.db, cached);
    if (await eraseLatecomers(context, catalog, load.readAt)) throw new Overtaken(STEP);
    return write(catalog, async (publication, outcome) => {
      const passage = await gate.pass(catalog, outcome);
      const result = await finishByChangingCatalog(context, (transaction) =>
        commit(transaction, context, { catalog, publication, outcome, passage }, conclude),
      );
      forgetFolded(stores, catalog, outcome.outgoing);
      return result;
    });
  }
  const publish = (): Promise<Result> => retryIfOvertaken(stores, tryToPublish, STEP);
  return isTracked ? publish() : holdingTracking(context, publish);
}
