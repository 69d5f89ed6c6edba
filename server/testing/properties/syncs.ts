// Every destination has to end with exactly the audience, through random edits, opt-outs, rejections, throttles and
// kills. The model is a list of plain objects.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { advanceSyncs } from "#activation/syncs/advance";
import { sorted } from "../links";
import { randomNumbers } from "../random";
import type { Receiver } from "../receivers/receiver";
import type { TestServer } from "../server";
import { importCsv, resultOf } from "../stores";
import { later, processAll, runDueSyncs, settleSyncs, syncsOf } from "../syncs";

const USERS = 48;
/** Few enough that users often share one. */
const ADDRESSES = 70;

export interface Person {
  id: string;
  /** Empty if the user has none, or if it is withheld. */
  email: string;
  phone: string;
  score: number;
}

interface User extends Person {
  isMember: boolean;
  consents: boolean;
  isSuppressed: boolean;
}

export interface Consumer {
  readonly receiver: Receiver;
  readonly output: { preset: string } & Record<string, unknown>;
  readonly sendsChanges?: boolean;
  /** The IDs of the person's row, as the destination gets them. */
  idsOf(person: Person): string[];
  /** Checks what else it keeps of the people whom it has. */
  checkRecords?(remoteName: string, people: Person[]): Promise<void> | void;
}

export const digestOf = (algorithm: string, text: string) => text && hash(algorithm, text);

const emailOf = (number: number) => `m${number}@example.com`;
const phoneOf = (number: number) => `+86138001380${String(number).padStart(2, "0")}`;

/** Whom every destination turns down: each by one of their IDs alone, so that a change of it can mend the row. */
const UNWELCOME: Person[] = [3, 11, 19, 27].map((number) => ({
  id: `u${number}`,
  email: emailOf(number),
  phone: phoneOf(number),
  score: 0,
}));

/** The members who may be sent, less the IDs that someone who may not also has. */
function toBeSent(users: readonly User[]): Person[] {
  const barred = users.filter(({ consents, isSuppressed }) => !consents || isSuppressed);
  const unless = (field: "email" | "phone", user: User) =>
    barred.some((other) => other[field] === user[field]) ? "" : user[field];
  return users
    .filter((user) => user.isMember && !barred.includes(user))
    .map((user) => ({ ...user, email: unless("email", user), phone: unless("phone", user) }));
}

export async function checkSyncs(
  server: TestServer,
  consumers: readonly Consumer[],
  { steps, stream }: { steps: number; stream: number },
) {
  const { stores, trpc: api } = server;
  const given = syncsOf(server);
  const receivers = [...new Set(consumers.map(({ receiver }) => receiver))];
  const random = randomNumbers(stream);
  const below = (limit: number) => Math.floor(random() * limit);
  const some = <Item>(items: readonly Item[], share: number) =>
    items.filter(() => random() < share);
  const anyEmail = () => (random() < 0.1 ? "" : emailOf(below(ADDRESSES)));
  const anyPhone = () => (random() < 0.3 ? "" : phoneOf(below(ADDRESSES)));

  let users: User[] = Array.from({ length: USERS }, (_, number) => ({
    id: `u${number}`,
    email: anyEmail(),
    phone: anyPhone(),
    score: below(5),
    isMember: random() < 0.7,
    consents: random() < 0.95,
    isSuppressed: false,
  }));
  function importUsers() {
    const rows = users.map((user) =>
      [user.id, user.isMember, user.consents, user.score, user.email, user.phone].join(),
    );
    return importCsv(stores, ["id,member,consent,score,email,phone", ...rows].join("\n"), {
      identifiers: ["email", "phone"].map((type) => ({ type, column: type })),
      kinds: [{ column: "score", kind: "number" }],
    });
  }
  await importUsers();
  const ruleOf = (tag: string) => ({ version: 1, root: { type: "tag", tag, in: [true] } });
  await api.audiences.save.mutate({ name: "Members", rule: ruleOf("member") });
  for (const key of new Set(consumers.map(({ output }) => output.preset)))
    await api.presets.setConsent.mutate({ key, rule: ruleOf("consent") });
  const delivery = await api.deliveries.create.mutate({
    name: "Members",
    audience: "Members",
    outputs: consumers.map(({ output }) => output),
    bounds: { shrink: null, growth: null },
  });
  await resultOf(stores, delivery);

  const { outputs } = await api.deliveries.get.query({ id: delivery.id });
  for (const [index, receiver] of receivers.entries())
    await given.addDestination(`to ${index}`, receiver);
  for (const { receiver, idsOf } of consumers)
    for (const person of UNWELCOME) receiver.refused.add(idsOf(person)[0] ?? "");
  for (const receiver of receivers) await receiver.process();
  const syncIds: string[] = [];
  for (const [index, { receiver, sendsChanges }] of consumers.entries()) {
    const destination = `to ${receivers.indexOf(receiver)}`;
    const remoteName = sendsChanges ? `r${index}-{run}` : `r${index}`;
    const request = { id: outputs[index].id, destination, remoteName, sendsChanges };
    syncIds.push((await api.syncs.create.mutate(request)).id);
  }

  const erased: Person[] = [];

  async function edit() {
    for (const user of users) {
      if (random() < 0.2) user.isMember = !user.isMember;
      if (random() < 0.15) user.email = anyEmail();
      if (random() < 0.1) user.phone = anyPhone();
      if (random() < 0.15) user.score = below(5);
      if (random() < 0.06) user.consents = !user.consents;
    }
    await importUsers();
  }

  async function optOut() {
    const isLifted = random() < 0.25;
    const chosen = some(users, isLifted ? 0.5 : 0.06).concat(users[below(users.length)]);
    for (const user of chosen) user.isSuppressed = !isLifted;
    await given.suppress(
      chosen.map(({ id }) => id),
      { action: isLifted ? "remove" : "add" },
    );
    // What stays withheld for someone who was barred and is then erased has tests of its own.
    const leaving =
      random() < 0.4 && users.find((user) => user.isMember && user.consents && !user.isSuppressed);
    if (!leaving) return;
    users = users.filter((user) => user !== leaving);
    erased.push(leaving);
    await resultOf(stores, await api.privacy.erase.mutate({ ids: [leaving.id] }));
  }

  /** A cancelled job stops where it is and records nothing more, as one does whose server has died. */
  async function kill(syncId?: string) {
    const jobs = await stores.db.job.findMany({ where: { state: "running", syncRun: { syncId } } });
    for (const { id } of jobs) await api.jobs.cancel.mutate({ id }).catch(() => {});
  }

  async function runWithFaults() {
    for (const receiver of receivers) {
      if (random() < 0.4) receiver.throttle(1);
      let untilKill = random() < 0.5 ? 1 + below(3) : 0;
      receiver.onChange = async () => {
        if (--untilKill !== 0) return;
        for (const [index, consumer] of consumers.entries())
          if (consumer.receiver === receiver) await kill(syncIds[index]);
      };
    }
    await advanceSyncs(stores, { now: later() });
    if (random() < 0.5) await sleep(below(2000)).then(() => kill());
    await runDueSyncs(stores, new Date());
    for (const receiver of receivers) receiver.onChange = undefined;
    await processAll(stores, some(receivers, 0.3));
  }

  async function check(step: number, isCurrent: boolean) {
    await settleSyncs(stores, receivers);
    const people = toBeSent(users);
    for (const [index, { receiver, idsOf, checkRecords }] of consumers.entries()) {
      const where = `${receiver.settings.type} r${index} at step ${step}`;
      const held = sorted(await receiver.members(`r${index}`));
      const rowsOf = (all: Person[]) => all.flatMap(idsOf).filter(Boolean);
      expect(receiver.violations, where).toEqual([]);
      if (isCurrent) {
        const taken = people.filter(
          (person) => !idsOf(person).some((id) => id && receiver.refused.has(id)),
        );
        expect(held, where).toEqual(sorted(new Set(rowsOf(taken))));
        await checkRecords?.(`r${index}`, taken);
      } else {
        // Until the delivery runs again the members are those of its last run, but opt-outs do not wait for that.
        const allowed = rowsOf(toBeSent(users.map((user) => ({ ...user, isMember: true }))));
        const barred = rowsOf([...users, ...erased]).filter((id) => !allowed.includes(id));
        expect(
          held.filter((id) => barred.includes(id)),
          where,
        ).toEqual([]);
      }
    }
    const { erasures } = await api.privacy.erasures.query({});
    expect(erasures.flatMap(({ unconfirmed }) => unconfirmed)).toEqual([]);
  }

  const runDelivery = async () =>
    resultOf(stores, await api.deliveries.run.mutate({ id: delivery.id }));
  for (let step = 1; step <= steps; step++) {
    await edit();
    await runDelivery();
    await runWithFaults();
    await optOut();
    if (random() < 0.3) await api.syncs.resend.mutate({ id: syncIds[below(syncIds.length)] });
    await runWithFaults();
    if (step % 3 === 1) await check(step, false);
    if (step % 3 !== 0 && step !== steps) continue;
    await runDelivery();
    await check(step, true);
  }
}
