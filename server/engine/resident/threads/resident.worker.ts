import { setImmediate } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { groupBy } from "es-toolkit";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { digestOf } from "./digest";
import { Evaluator } from "./evaluator";
import type { Answer, Evaluation, Message, Question } from "./messages";
import { RecentSets } from "./recent";
import { Share } from "./share";
import { tallyMembers, withCounters } from "./tally";

/** A long question lets the others in this often, so that a count never waits for a report. */
const TURN_MS = 5;

const share = new Share();
const recent = new RecentSets(workerData.recentBytes);
const underWay = new Set<number>();

async function inEachBucket(
  id: number,
  evaluation: Evaluation,
  asked: readonly number[],
  work: (evaluator: Evaluator) => void,
): Promise<void> {
  const evaluator = new Evaluator(share, recent, evaluation, asked);
  let turnEnd = performance.now() + TURN_MS;
  for (const bucket of evaluation.buckets) {
    if (performance.now() > turnEnd) {
      await setImmediate();
      if (!underWay.has(id)) return;
      turnEnd = performance.now() + TURN_MS;
    }
    evaluator.inBucket(bucket, () => work(evaluator));
  }
}

async function count(id: number, question: Question<"count">): Promise<Answer<"count">> {
  const { outputs } = question;
  const sizes = outputs.map(() => 0);
  await inEachBucket(id, question, outputs, (evaluator) => {
    for (const [index, set] of outputs.entries()) {
      (sizes[index] as number) += evaluator.members(set).size;
    }
  });
  return sizes;
}

async function members(id: number, question: Question<"members">): Promise<Answer<"members">> {
  const outputs = question.outputs.map((set) => ({ set, found: new RoaringBitmap32() }));
  await inEachBucket(id, question, question.outputs, (evaluator) => {
    for (const { set, found } of outputs) found.orInPlace(evaluator.members(set));
  });
  return outputs.map(({ found }) => {
    const bytes = new Uint8Array(found.serialize(true));
    found.clear();
    return bytes;
  });
}

function tally(id: number, question: Question<"tally">): Promise<Answer<"tally">> {
  return withCounters(question.tallies, async (counters) => {
    const bySet = Object.entries(groupBy(counters, ({ set }) => set));
    const sets = bySet.map(([set]) => Number(set));
    await inEachBucket(id, question, sets, (evaluator) => {
      for (const [set, own] of bySet) {
        tallyMembers(share, evaluator.members(Number(set)), own, question.blockShift);
      }
    });
    // An empty slot has the ordinal 0, which is no value.
    return counters.map(({ counts, digest }) => digestOf(counts.fill(0, 0, 1), digest).slice());
  });
}

/** A cancelled question has been worked out only in part, so it gets no answer. */
function reply(id: number, answer: unknown, transferred: ArrayBuffer[] = []): void {
  if (underWay.delete(id)) parentPort?.postMessage({ id, answer }, transferred);
}

parentPort?.on("message", async (message: Message) => {
  if (message.kind === "end") {
    underWay.clear();
    share.drop();
    recent.clear();
    return parentPort?.close();
  }
  const { id } = message;
  underWay.add(id);
  switch (message.kind) {
    case "cancel":
      return void underWay.delete(id);
    case "store":
      return reply(
        id,
        message.question.items.map(([part, item]) => share.add(part, item)),
      );
    case "drop":
      return reply(id, share.drop(message.question.parts));
    case "forgetRecent":
      return reply(id, recent.clear());
    case "count":
      return reply(id, await count(id, message.question));
    case "members":
      return reply(id, await members(id, message.question));
    case "tally": {
      const counts = await tally(id, message.question);
      return reply(
        id,
        counts,
        counts.map(({ buffer }) => buffer as ArrayBuffer),
      );
    }
  }
});
