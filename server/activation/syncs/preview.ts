// What a send would do now. It takes the steps of a run, and keeps nothing.

import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { Actor } from "#kernel/actor/actor";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import { notice } from "#shared/notices";
import { type Format, formatSchema } from "#shared/packages";
import type { SendPreview, SendRequest, SyncChoices } from "#shared/syncs";
import { asApproved } from "../deliveries/approved";
import { assignArms } from "../deliveries/assign";
import { findExcess } from "../deliveries/hold";
import { requireOutput } from "../deliveries/read";
import { snapshotDelivery } from "../deliveries/run-steps";
import { FOR_RUN } from "../deliveries/together";
import { findDestination } from "../destinations/access";
import { listRecentRemotes } from "../destinations/ask";
import { listHoldings } from "../links/holdings";
import { draftLines } from "../packages/edition";
import { withAllOptions } from "../packages/format";
import { findUsersAbove } from "../packages/places-above";
import type { Contents } from "../packages/recipients";
import { platformOf } from "../platforms/registry";
import { requirePreset } from "../presets/registry";
import { requireContents } from "../snapshots/access";
import { armSets } from "../snapshots/arms";
import { takeSnapshot } from "../snapshots/take";
import { findPlace } from "./place";
import { writePlan } from "./rows/plan";
import { RowShape } from "./rows/wanted";
import { readSend } from "./send-audience";
import { remoteOf, type SyncRow } from "./state/record";

interface Question {
  readonly audienceId: string;
  readonly destination: DestinationRow;
  readonly format: Format;
  readonly remoteName: string;
  /** Unset if a delivery is yet to be made. */
  readonly output?: { deliveryId: string; arms: number[] } | undefined;
  readonly sync?: SyncRow | undefined;
}

type Members = Omit<Contents, "format"> &
  Pick<SendPreview, "audienceSize" | "willHold" | "warnings">;

async function findMembers(run: Run, { audienceId, output }: Question): Promise<Members> {
  const { stores, catalog, sets } = run;
  const audience = catalog.requireAudience(audienceId);
  const delivery =
    output &&
    (await stores.db.delivery.findUniqueOrThrow({
      where: { id: output.deliveryId },
      include: FOR_RUN,
    }));
  const snapshot = delivery
    ? (await snapshotDelivery(run, delivery, { cause: "request" })).snapshot
    : await takeSnapshot(run, { audience, cause: "request" });
  const arms = delivery ? (await assignArms(run, delivery, snapshot)).arms : [];
  const isOutdated = delivery && (await asApproved(stores.db, catalog, delivery)).isOutdated;
  return {
    ...armSets(sets, sets.stored(snapshot.members), arms, output?.arms ?? []),
    behind: snapshot,
    above: await findUsersAbove(run, audience),
    audienceSize: snapshot.audienceSize,
    willHold: !!delivery && !!findExcess(delivery, snapshot),
    warnings: isOutdated ? [notice("approval.changeAwaited", { delivery: delivery.name })] : [],
  };
}

function foresee(stores: Stores, question: Question, signal?: AbortSignal): Promise<SendPreview> {
  const { destination, sync, remoteName } = question;
  return withRun(unattended(stores, signal), async (run) => {
    const format = await withAllOptions(stores.db, question.format);
    const { audienceSize, willHold, warnings, ...members } = await findMembers(run, question);
    const { linesId, figures, warnings: ofLines } = await draftLines(run, { ...members, format });
    const shape = new RowShape(format, platformOf(destination.type));
    const steps =
      sync &&
      (await writePlan(await openWorkbench(run, "lines"), {
        shape,
        linesId,
        holdings: await listHoldings(stores.db, sync.id),
        rejectionsId: sync.rejectionsId,
        retries: "passing",
        onlyRemoves: false,
      }));
    const { lines } = figures;
    const { minimum = 0 } = format.options;
    const preset = requirePreset(format.preset).name;
    return {
      ...figures,
      syncId: sync?.id ?? null,
      remoteName,
      audienceSize,
      heldBack: audienceSize - figures.members,
      // A user with two addresses has two lines, and is still one record.
      added: steps?.add ?? (shape.hasRecords ? figures.membersWithId : lines),
      removed: steps?.remove ?? 0,
      changed: steps?.change ?? 0,
      rejected: steps?.skip ?? 0,
      willHold,
      needsApproval: sync ? !sync.isApproved : destination.needsApproval,
      warnings: [
        ...warnings,
        ...ofLines,
        ...(lines < minimum ? [notice("package.belowMinimum", { lines, minimum, preset })] : []),
      ],
    };
  });
}

export async function previewSend(
  stores: Stores,
  actor: Actor,
  request: SendRequest,
  signal?: AbortSignal,
): Promise<SendPreview> {
  const { audience, destination, format, existing: sync } = await readSend(stores, actor, request);
  const remote = sync
    ? remoteOf(sync)
    : (await findPlace(stores, destination, format, audience.name, request, listRecentRemotes))
        .remote;
  const question = { destination, format, sync, audienceId: audience.id, remoteName: remote.name };
  return foresee(stores, { ...question, output: sync?.output }, signal);
}

export async function previewSync(
  stores: Stores,
  actor: Actor,
  { id, ...choices }: SyncChoices & { id: string },
  signal?: AbortSignal,
): Promise<SendPreview> {
  const { delivery, output } = await requireOutput(stores.db, await stores.catalog.read(), id);
  const format = formatSchema.parse(output.format);
  await requireContents(stores, actor, format);
  const destination = await findDestination(stores.db, choices.destination);
  const { remote } = await findPlace(
    stores,
    destination,
    format,
    delivery.audience.name,
    choices,
    listRecentRemotes,
  );
  const question = {
    destination,
    format,
    output,
    audienceId: delivery.audienceId,
    remoteName: remote.name,
  };
  const preview = await foresee(stores, question, signal);
  return { ...preview, willHold: false };
}
