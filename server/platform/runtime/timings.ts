import { Histogram, Registry } from "prom-client";

/** The Prometheus figures of this process, counted since it started. */
export const ofProcess = new Registry();

export const requestSeconds = new Histogram({
  name: "corral_request_duration_seconds",
  help: "How long HTTP requests took",
  labelNames: ["area", "status"] as const,
  buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
  registers: [ofProcess],
});

export const jobSeconds = new Histogram({
  name: "corral_job_duration_seconds",
  help: "How long attempts at jobs took on this instance",
  labelNames: ["kind", "outcome"] as const,
  buckets: [0.1, 1, 10, 60, 600, 3600],
  registers: [ofProcess],
});

export const writeSeconds = new Histogram({
  name: "corral_event_write_duration_seconds",
  help: "How long tracking requests waited for their messages to be stored and counted",
  buckets: [0.1, 0.25, 0.5, 1, 2.5, 10, 60],
  registers: [ofProcess],
});
