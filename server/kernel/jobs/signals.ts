import { EventEmitter } from "node:events";

/** Shortcuts within one process. Other instances learn the same things by polling. */
export interface JobSignals {
  /** There may be a job to start. */
  wake(): void;
  /** The job has succeeded, failed or been cancelled. */
  finished(jobId: string): void;
  /** These return a function that unsubscribes. */
  onWake(listener: () => void): () => void;
  onFinished(jobId: string, listener: () => void): () => void;
}

export function createJobSignals(): JobSignals {
  const emitter = new EventEmitter().setMaxListeners(0);

  function subscribe(event: string, listener: () => void): () => void {
    emitter.on(event, listener);
    return () => emitter.off(event, listener);
  }

  return {
    wake: () => emitter.emit("wake"),
    finished: (jobId) => emitter.emit(`finished ${jobId}`),
    onWake: (listener) => subscribe("wake", listener),
    onFinished: (jobId, listener) => subscribe(`finished ${jobId}`, listener),
  };
}
