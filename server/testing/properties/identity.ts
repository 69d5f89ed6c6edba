// Random imports, events, merges, undos, opt-outs and erasures, against a plain model after every step.
import { Readable } from "node:stream";
import { stringify } from "csv-stringify/sync";
import { countBy } from "es-toolkit";
import { expect, test, vi } from "vitest";
import { countRules } from "#engine/counts/count-rules";
import { selectIdentifiers } from "#engine/identifiers/select";
import { mergeLayers } from "#engine/layers/compaction/job";
import { planMerges } from "#engine/layers/compaction/plan";
import { withRun } from "#engine/layers/run";
import { isMember } from "#engine/rules/membership";
import { TagGate } from "#ingest/publishing/tag-gate";
import { systemActor } from "#kernel/actor/actor";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { storeUpload } from "#kernel/uploads/uploads";
import { findSuppressed } from "#library/suppression/users";
import { collect } from "#main/boot/collect";
import { appRouter } from "#main/http/router";
import { sql, unionAll } from "#platform/warehouse/sql";
import { carefully } from "../careful";
import { IdentityModel } from "../identity-model";
import { packageLines } from "../packages";
import { randomNumbers } from "../random";
import { importCsv, importEventsCsv, resultOf } from "../stores";
import { track } from "./event-workspace";

const MOST_SHARING = 3;
const CHOICES = {
  tier: ["gold", "silver", "bronze"],
  plan: ["free", "team", "pro"],
  pages: ["home", "help", "cart", "blog"],
  spend: ["1.5", "20", "-3"],
  consent: ["true", "false"],
};
const ADDRESSES = [..."abcdefghijklmnopqrst"].map((name) => `${name}@shop.example`);
const consents = { type: "tag", tag: "consent", in: [true] };

/** The workspace must be empty, with buckets of 128 codes, so that the users who take part lie in several. */
export function testIdentity(instances: () => { writer: Stores; reader: Stores }, rounds: number) {
  const random = randomNumbers(180);
  const below = (end: number) => Math.floor(random() * end);
  const pick = (items) => items[below(items.length)];
  const some = (items, most: number) => [
    ...new Set(Array.from({ length: below(most + 1) }, () => pick(items))),
  ];
  const model = new IdentityModel(MOST_SHARING);
  const cast = Array.from({ length: 30 }, (_, index) => `u${index * 10}`);
  const merges: { id: string; merge: number }[] = [];
  const log: string[] = [];
  let writer: Stores;
  let reader: Stores;
  let api: ReturnType<typeof appRouter.createCaller>;
  let moment = Date.UTC(2024, 0, 1);

  const living = () => cast.filter((id) => model.accounts.has(id));
  const mergedIds = () => living().filter((id) => model.partsOf(id).length > 1);
  // Most steps tell little unless they concern somebody who is merged.
  const someone = () => (below(3) > 0 && pick(mergedIds())) || pick(living());
  const several = (most: number) => [...new Set(Array.from({ length: 1 + below(most) }, someone))];
  const finish = async (starting) => resultOf<Record<string, never>>(writer, await starting);
  const eitherWay = (work) => (below(2) ? work() : carefully(writer, work));
  function draw(key: string): string[] {
    if (key === "email") return below(8) === 0 ? ["none@example.com"] : some(ADDRESSES, 2);
    if (key === "pages") return some(CHOICES.pages, 2);
    return below(4) === 0 && key !== "consent" ? [] : [pick(CHOICES[key])];
  }
  const drawAll = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, draw(key)]));
  function newcomer(): string[] {
    if (below(3) > 0) return [];
    cast.push(`n${cast.length}`);
    return cast.slice(-1);
  }

  function importRows(rows, keys: string[], options = {}) {
    model.load(rows);
    const cells = rows.map(([id, values]) => [id, ...keys.map((key) => values[key].join("|"))]);
    return importCsv(writer, stringify([["id", ...keys], ...cells]), {
      multi: keys.filter((key) => ["pages", "email"].includes(key)),
      multiSeparator: "|",
      identifiers: keys.includes("email") ? [{ type: "email", column: "email" }] : [],
      override: true,
      ...options,
    });
  }

  function drawEvents(ids = several(4)) {
    return [...ids, ...newcomer()].flatMap((id) =>
      Array.from({ length: 1 + below(2) }, () => {
        moment += 9 * 86_400_000 * random();
        const event = pick(["view", "buy"]);
        model.meet(id).events.push(event);
        return [id, event, new Date(moment).toISOString()];
      }),
    );
  }

  async function recordMerge(request, { merge, merged }) {
    const { id, ...result } = await finish(api.identity.merge(request));
    expect(result.merged).toBe(merged);
    if (id) merges.push({ id, merge });
  }

  /** Changes the users after `work` has written its layer, just before it makes tracking wait. */
  async function amidTracking(ids: string[], work) {
    const open = TagGate.open;
    const spy = vi.spyOn(TagGate, "open").mockImplementation(async (context, terms, tags) => {
      if (terms.absorbed) {
        spy.mockRestore();
        await steps.identify(ids);
        await steps.track(ids);
      }
      return open(context, terms, tags);
    });
    const result = await work();
    expect(TagGate.open).toBe(open);
    return result;
  }

  const steps = {
    import() {
      const keys = [...new Set([pick(["tier", "email"]), ...some(["plan", "pages", "spend"], 3)])];
      const rows = [...several(6), ...newcomer()].map((id) => [id, drawAll(keys)]);
      return eitherWay(() => importRows(rows, keys));
    },
    replace() {
      const keys = [pick(["tier", "plan", "pages"])];
      const rows = several(12).map((id) => [id, drawAll(keys)]);
      rows[0][1][keys[0]] = CHOICES[keys[0]].slice(0, 1);
      const others = [...model.accounts.keys()].filter((id) => !rows.some(([own]) => own === id));
      const importing = importRows(rows, keys, { replace: true });
      model.load(others.map((id) => [id, { [keys[0]]: [] }]));
      return importing;
    },
    identify(ids = several(4)) {
      const rows = [...ids, ...newcomer()].map((id) => [
        id,
        drawAll([pick(["consent", "plan"]), ...some(["tier", "pages", "email"], 2)]),
      ]);
      model.load(rows);
      const traitOf = ([key, values]) => [
        key,
        ["pages", "email"].includes(key) ? values : (values[0] ?? null),
      ];
      const messages = rows.map(([userId, values]) => ({
        type: "identify",
        userId,
        traits: Object.fromEntries(Object.entries(values).map(traitOf)),
      }));
      return eitherWay(() => track(writer, messages, { isTrusted: true }));
    },
    importEvents: () =>
      importEventsCsv(writer, stringify([["id", "event", "time"], ...drawEvents()])),
    async track(ids = several(4)) {
      const events = drawEvents(ids);
      // The first is done anonymously, and only then found to be the user's.
      const anonymousId = `a${moment}`;
      const messages = events.map(([userId, event, timestamp], index) => ({
        type: "track",
        event,
        timestamp,
        ...(index === 0 ? { anonymousId } : { userId }),
      }));
      await track(writer, messages);
      await track(writer, [{ type: "identify", anonymousId, userId: events[0][0] }]);
    },
    mergePairs() {
      const [first, ...others] = [
        ...new Set([someone(), ...some(living(), 3)].map((id) => model.survivorOf(id))),
      ];
      if (others.length === 0) return;
      const anyPart = (id: string) => pick(model.partsOf(id)).id;
      const pairs = others.map((id, index) => [
        anyPart(id),
        anyPart(pick([first, ...others.slice(0, index)])),
      ]);
      return recordMerge(
        { pairs: pairs.map(([from, into]) => ({ from, into })) },
        model.mergePairs(pairs),
      );
    },
    async mergeAmidTracking() {
      const [from, into] = [pick(living()), someone()];
      if (model.survivorOf(from) === model.survivorOf(into)) return;
      const { id } = await amidTracking([from, into], () =>
        finish(api.identity.merge({ pairs: [{ from, into }] })),
      );
      merges.push({ id, merge: model.mergePairs([[from, into]]).merge });
    },
    async splitAmidTracking() {
      const id = pick(mergedIds());
      if (!id) return;
      await amidTracking([id], () => finish(api.identity.split({ id })));
      model.split(id);
    },
    mergeByEmail: () => recordMerge({ by: ["email"] }, model.mergeByEmail()),
    async undo() {
      const [own] = merges.splice(below(merges.length), 1);
      if (!own) return;
      const { restored } = await finish(api.identity.undo({ id: own.id }));
      expect(restored).toBe(model.undo(own.merge));
    },
    split() {
      const id = pick(mergedIds());
      if (!id) return;
      model.split(id);
      return finish(api.identity.split({ id }));
    },
    suppress() {
      const id = someone();
      const address =
        below(2) && model.valuesOf(id, "email").find((own) => ADDRESSES.includes(own));
      model.suppress(address || id);
      return finish(
        api.privacy.suppress({ ids: [address || id], idType: address ? "email" : "user" }),
      );
    },
    async list() {
      const ids = several(4);
      for (const id of ids) model.accounts.get(id).isListed = true;
      const upload = await storeUpload(
        writer,
        "list.txt",
        Readable.from([Buffer.from(ids.join("\n"))]),
      );
      const { count } = await finish(
        api.lists.import({ uploadId: upload.id, name: "List", mode: "append" }),
      );
      expect(count).toBe(personsWith(({ isListed }) => isListed).length);
    },
    async erase() {
      const id = someone();
      model.erase(id);
      const { erased, purgeJobId } = await finish(api.privacy.erase({ ids: [id] }));
      expect(erased).toBe(1);
      await expectEqual();
      await finish({ jobId: purgeJobId });
    },
    async tidy() {
      const catalog = await writer.catalog.read();
      for (const merge of planMerges(catalog, 2))
        await mergeLayers(unattended(writer), catalog, merge);
      await collect(writer, new Date(Date.now() + 9 * 86_400_000));
    },
  };

  const personsWith = (holds) => model.persons().filter((id) => model.partsOf(id).some(holds));
  const eventsOf = (id: string) => model.partsOf(id).flatMap(({ events }) => events);

  function listQuestions() {
    const persons = model.persons();
    const values = Object.entries(CHOICES).flatMap(([tag, choices]) =>
      choices.map((value) => [
        { type: "tag", tag, in: [value] },
        persons.filter((id) => model.valuesOf(id, tag).includes(value)),
      ]),
    );
    const events = [1, 2, 4].map((gte) => [
      { type: "event", event: "buy", gte },
      persons.filter((id) => eventsOf(id).filter((own) => own === "buy").length >= gte),
    ]);
    return [
      [{ type: "all" }, persons],
      [
        { type: "not", child: { type: "has", tag: "tier" } },
        persons.filter((id) => !model.valuesOf(id, "tier")[0]),
      ],
      [{ type: "audience", audience: "List" }, personsWith(({ isListed }) => isListed)],
      ...values,
      ...events,
    ];
  }

  async function expectEqual() {
    const questions = listQuestions();
    const roots = questions.map(([root]) => root);
    const { warehouse } = reader;
    const rows = await withRun(unattended(reader), async (run) => {
      const sets = [await findSuppressed(run)];
      for (const root of roots) sets.push(await run.plan({ version: 1, root }));
      const type = run.catalog.requireIdentifierType("email");
      const emails = selectIdentifiers(type, run.sets, run.sets.everyone, warehouse.buckets);
      const names = ["suppressed", ...roots.map((root) => JSON.stringify(root))];
      return warehouse.rowsOfEveryShard<{ text: string }>(
        unionAll([
          ...sets.map(
            (set, index) =>
              sql`SELECT concat(${names[index]}, ' ', id) AS text FROM dictionary WHERE ${isMember(set, warehouse.buckets)}`,
          ),
          sql`SELECT concat(canonical, ' ', id) AS text FROM (${emails}) AS emails JOIN dictionary USING code`,
        ]),
      );
    });
    const expected = [
      ...personsWith(({ optOuts }) => optOuts.size > 0).map((id) => `suppressed ${id}`),
      ...questions.flatMap(([root, ids]) => ids.map((id) => `${JSON.stringify(root)} ${id}`)),
      ...model.persons().flatMap((id) => model.valuesOf(id, "email").map((own) => `${own} ${id}`)),
    ];
    const story = log.join(" ");
    expect(rows.map(({ text }) => text).sort(), story).toEqual(expected.sort());
    expect((await countRules(reader, roots)).counts, story).toEqual(
      questions.map(([, ids]) => ids.length),
    );

    const key = pick(["tier", "plan", "pages"]);
    const { values } = await api.tags.values({ key });
    expect(Object.fromEntries(values.map(({ value, count }) => [value, count])), story).toEqual(
      countBy(
        model.persons().flatMap((id) => model.valuesOf(id, key)),
        String,
      ),
    );
    const id = someone();
    const { parts } = await api.users.get({ id });
    const ownOf = ({ tags }) =>
      tags
        .find((tag) => tag.key === key)
        ?.values.map(({ value }) => value)
        .sort() ?? [];
    const modelled = model
      .partsOf(id)
      .map((part) => [part.id, (part.values[key] ?? []).toSorted()]);
    expect(
      parts.map((part) => [part.id, ownOf(part)]),
      story,
    ).toEqual(modelled.length > 1 ? modelled : []);
  }

  test("merged users equal a plain model through random steps", { timeout: 600_000 }, async () => {
    ({ writer, reader } = instances());
    api = appRouter.createCaller({ stores: writer, actor: systemActor });
    const keys = [...Object.keys(CHOICES), "email"];
    const rows = Array.from({ length: 300 }, (_, index) => [
      `u${index}`,
      { ...drawAll(keys), ...(index % 10 > 0 && { email: [] }), plan: ["free"] },
    ]);
    await importRows(rows, keys);
    await api.presets.setConsent({ key: "text", rule: { version: 1, root: consents } });
    await api.tags.update({ key: "plan", whenMerged: "newest" });
    await api.identity.update({ mostSharing: MOST_SHARING, largestGroup: 100 });
    model.meet("u0").events.push("buy", "view");
    await importEventsCsv(writer, "id,event,time\nu0,buy,2023-01-01\nu0,view,2023-01-01");
    await steps.list();
    await steps.mergeByEmail();

    const round = [...Object.keys(steps), "import", "identify", "identify", "mergePairs"];
    for (let turn = 0; turn < rounds; turn++) {
      const shuffled = round
        .map((name) => [random(), name] as const)
        .sort(([left], [right]) => left - right);
      for (const [, name] of shuffled) {
        log.push(name);
        await steps[name]();
        await expectEqual();
      }
    }

    await api.audiences.save({ name: "All", rule: { version: 1, root: { type: "all" } } });
    const barred = personsWith(({ optOuts }) => optOuts.size > 0);
    expect((await packageLines(writer, { audience: "All" })).lines.sort()).toEqual(
      model
        .persons()
        .filter((id) => model.valuesOf(id, "consent")[0] === "true" && !barred.includes(id))
        .sort(),
    );
  });
}
