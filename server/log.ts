import { destination, type Logger, pino, stdTimeFunctions } from "pino";

/** JSON lines on stderr, which leaves stdout to what a command was asked for. */
export const log: Logger = pino(
  {
    level: process.env.CORRAL_LOG_LEVEL || "info",
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  destination({ fd: 2, sync: true }),
);
