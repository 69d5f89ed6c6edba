// Random events, loaded in every way there is, on top of the users that the properties of tags leave.
import { stringify } from "csv-stringify/sync";
import { afterAll, beforeAll } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { editWorkspace } from "#admin/workspace/settings";
import { countRule } from "#engine/counts/count-rules";
import { flush } from "#ingest/events/tracking/flush";
import { readMessage } from "#ingest/events/tracking/messages";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { appRouter } from "#main/http/router";
import { SCOPES } from "#shared/scopes";
import * as oracle from "../behaviour";
import { startLookups } from "../lookups";
import { historyOf, membersOf, type Population, userIds } from "../population";
import { importEventsCsv, resultOf } from "../stores";
import { randomHistories } from "./random-events";

export const LOW = { type: "range", tag: "score", lt: 20 } as const;

function textOf({ event, time, properties }: oracle.Action): string {
  return [event, time, properties.page, properties.amount].join().toLowerCase();
}

export function track(to: Stores, messages: object[], sender = {}) {
  const arrival = {
    sender: "test",
    receivedAt: Date.now(),
    sentAt: null,
    context: null,
    ...sender,
  };
  return flush(
    to,
    messages.map((message) => readMessage(message, arrival)),
  );
}

export type EventWorkspace = ReturnType<typeof useEventWorkspace>;

/** Call it in a `describe`. What `given` returns exists only once the tests run. */
export function useEventWorkspace(
  instances: () => { writer: Stores; reader: Stores },
  population: Population,
) {
  let writer: Stores;
  let stores: Stores;
  let api: ReturnType<typeof appRouter.createCaller>;
  let admin: typeof api;
  let saved = 0;
  let lookups: Awaited<ReturnType<typeof startLookups>>;

  const count = async (root) => (await countRule(stores, { version: 1, root })).count;
  const histories = (node = { type: "all" }) =>
    membersOf(population, node).map((id) => historyOf(population.get(id)));
  async function sizeOfCell(cell, series = {}) {
    const job = await admin.analyses.saveCell({ name: `cell ${saved++}`, cell, series });
    return (await resultOf<{ count: number }>(writer, job)).count;
  }

  beforeAll(async () => {
    ({ writer, reader: stores } = instances());
    const actor = { ...systemActor, scopes: SCOPES };
    [api, admin] = [stores, writer].map((own) => appRouter.createCaller({ stores: own, actor }));
    await editWorkspace(writer, systemActor, { timeZone: oracle.ZONE });
    lookups = await startLookups(writer);
    await lookups.load("pages", oracle.PAGE_COLUMNS, oracle.PAGE_ROWS);

    const ids = [
      ...[...population.keys()].filter((_, index) => index % 3 > 0),
      ...userIds(2000, 2150),
    ];
    const rows: unknown[][] = [["id", "event", "time", "page", "amount"]];
    const [early, late, links]: object[][] = [[], [], []];
    for (const [index, history] of randomHistories(ids.length, 5).entries()) {
      const userId = ids[index];
      if (history.length === 0) continue;
      if (!population.has(userId)) population.set(userId, {});
      historyOf(population.get(userId)).push(...history);
      const anonymousId = `visitor of ${userId}`;
      links.push({ type: "identify", userId, anonymousId });
      for (const [place, { event, time, properties }] of history.entries()) {
        const timestamp = new Date(time).toISOString();
        const message = {
          type: "track",
          event,
          properties,
          timestamp,
          messageId: `${userId}/${place}`,
        };
        // An import leaves out a row that tracking has stored, so equal events all take the same way.
        const way = history.map(textOf).indexOf(textOf(history[place])) % 4;
        if (way === 0) rows.push([userId, event, timestamp, properties.page, properties.amount]);
        else if (way === 1) early.push({ ...message, userId });
        else (way === 2 ? early : late).push({ ...message, anonymousId });
      }
    }
    await importEventsCsv(writer, stringify(rows.slice(0, 900)));
    await track(writer, early);
    // Each instance gets the same messages at once, and the whole file follows a part of it.
    await Promise.all([
      track(writer, links),
      track(stores, links),
      importEventsCsv(writer, stringify(rows)),
    ]);
    await Promise.all([track(writer, late), track(stores, [...late, ...early])]);

    const erased = ids.filter((_, index) => index % 37 === 0);
    await resultOf(writer, await startErasure(writer, systemActor, { ids: erased }));
    for (const id of erased) population.delete(id);
  });

  afterAll(() => lookups?.stop());

  const given = () => ({ writer, stores, api, admin, lookups });
  return { given, population, count, histories, sizeOfCell };
}
