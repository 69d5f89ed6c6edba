import { destination, type Logger, pino, stdTimeFunctions } from "pino";

/** Hiding a shorter secret would blot out ordinary words in the log. */
const SHORTEST_SECRET = 8;
const URL_PASSWORD = /(\/\/[^\s/:@"]*:)[^\s/"]+@/g;

const secrets = new Set<string>();

/** Nothing logs a secret on purpose, but a library's error may quote what it was given. */
export function keepOutOfLogs(...given: (string | undefined)[]): void {
  for (const secret of given) {
    if (secret && secret.length >= SHORTEST_SECRET)
      secrets.add(JSON.stringify(secret).slice(1, -1));
  }
}

export function withoutSecrets(line: string): string {
  return [...secrets].reduce(
    (text, secret) => text.replaceAll(secret, "[secret]"),
    line.replace(URL_PASSWORD, "$1[secret]@"),
  );
}

// A log that cannot be written, as on a full disk, must not take the server down.
const stderr = destination({ fd: 2, sync: true, maxLength: 2 ** 20 }).on("error", () => {});

/** JSON lines on stderr, which leaves stdout to what a command was asked for. */
export const log: Logger = pino(
  {
    level: process.env.CORRAL_LOG_LEVEL || "info",
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    hooks: { streamWrite: withoutSecrets },
  },
  stderr,
);
