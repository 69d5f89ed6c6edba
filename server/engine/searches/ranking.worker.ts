import { parentPort } from "node:worker_threads";
import { pickFirst, type Ranking } from "./ranking";

parentPort?.on("message", (ranking: Ranking) => {
  const picked = pickFirst(ranking);
  parentPort?.postMessage(new Uint8Array(picked.serialize(true)));
  // Native memory is not freed with the thread.
  picked.clear();
});
