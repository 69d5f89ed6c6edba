import type { Publication } from "#engine/layers/outcome";
import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { findHandedOver, recordLoadedAnswers } from "../withdrawals/handover";
import { latestAnswer } from "../withdrawals/standing";
import { tagsAtStake } from "../withdrawals/uphold";
import { stampOfAmendment, writeAmendment } from "./amendment";

/** Thrown in place of publishing an `onlyWithdraws` layer that would change nothing. */
export class NothingWithdrawn extends Error {}

/** Answers come from each tag's last loader, unless a load that only withdraws has just added its own. */
export async function recordHandover(
  { stores, signal }: WriteContext,
  catalog: Catalog,
  publication: Publication,
  loader?: Publication["source"],
): Promise<void> {
  for (const tag of findHandedOver(catalog, publication)) {
    await recordLoadedAnswers(stores, catalog, tag, loader ?? tag.source, signal);
  }
}

/** Keeps a publication's amendment up to date. It repeats published values, so it is written again when those change. */
export class Amender {
  private handedOverAt: string | undefined;
  private written: (Pick<Publication, "amendment" | "carried"> & { stamp: string }) | undefined;

  /** The amendments last as long as the run. */
  constructor(
    private readonly run: Run,
    private readonly publication: Publication,
  ) {}

  /** The publication, with the amendment that it needs on top of that catalog. */
  async amend(catalog: Catalog): Promise<Publication> {
    const { run, publication } = this;
    const published = stampOfAmendment(catalog, publication.newLayer);
    if (this.handedOverAt !== published) await recordHandover(run, catalog, publication);
    this.handedOverAt = published;

    const atStake = tagsAtStake(catalog, publication).map(({ tag }) => tag.id);
    const answered = await latestAnswer(run.stores.warehouse, catalog, atStake);
    if (!publication.newLayer.reservations && answered === undefined) return publication;
    const stamp = `${answered} ${published}`;
    if (this.written?.stamp !== stamp) {
      const bench = await openWorkbench(run.quietly(catalog), "segment");
      this.written = { stamp, ...(await writeAmendment(bench, publication)) };
    }
    const { amendment, carried } = this.written;
    if (publication.onlyWithdraws && !amendment) throw new NothingWithdrawn();
    return { ...publication, amendment, carried };
  }
}
