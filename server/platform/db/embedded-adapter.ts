// Prisma reaches PGlite through the driver that it uses for a PostgreSQL server. The driver sends
// a statement in one step and can keep it prepared, where PGlite's own client takes six each time.
import { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";
import { PrismaPg } from "@prisma/adapter-pg";

/** The protocol's AuthenticationOk and ReadyForQuery. PGlite's one session has begun already. */
const GREETING = Buffer.from("R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I", "latin1");

/** Lists of values give statements endless forms, and each that is prepared takes memory. */
const MOST_PREPARED = 1000;
const LONGEST_PREPARED = 4000;

/** Stands in for the driver's socket, and hands its messages to PGlite. */
class EmbeddedSocket extends Duplex {
  private isGreeted = false;

  constructor(private readonly pglite: PGlite) {
    super();
  }

  setNoDelay(): void {}

  ref(): void {}

  connect(): void {
    // The driver connects anew after an error, and must not find what it left behind.
    this.pglite.exec("ROLLBACK; DEALLOCATE ALL").then(
      () => this.emit("connect"),
      (error) => this.destroy(error),
    );
  }

  override _read(): void {}

  /**
   * The driver writes each statement's messages together. They must not wait and be joined with the
   * next one's, because PGlite says that it is ready only at the end of what it is handed.
   */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.answer(Buffer.concat(writes.map(({ chunk }) => chunk))).then(
      (answer) => this.push(answer),
      (error) => this.destroy(error),
    );
    done();
  }

  override _final(): void {
    this.destroy();
  }

  private async answer(messages: Buffer): Promise<Buffer> {
    if (!this.isGreeted) {
      this.isGreeted = true;
      return GREETING;
    }
    // PGlite answers without any I/O, so a run of statements would otherwise keep every request waiting.
    await setImmediate();
    const pieces: Buffer[] = [];
    const onRawData = (bytes: Uint8Array): void => void pieces.push(Buffer.from(bytes));
    await this.pglite.execProtocolRawStream(messages, { onRawData, syncToFs: false });
    return Buffer.concat(pieces);
  }
}

export function embeddedAdapter(pglite: PGlite): PrismaPg {
  const names = new Map<string, string>();
  function statementNameGenerator({ sql }: { sql: string }): string {
    if (!names.has(sql) && names.size < MOST_PREPARED && sql.length <= LONGEST_PREPARED) {
      names.set(sql, `statement_${names.size}`);
    }
    return names.get(sql) ?? "";
  }
  const pool = {
    stream: (): Duplex => new EmbeddedSocket(pglite),
    // Stated, so that PG* variables that are meant for a server do not apply.
    ssl: false,
    sslnegotiation: "postgres" as const,
    pipeline: true,
    // PGlite has one session, so transactions take turns on one connection.
    max: 1,
    idleTimeoutMillis: 0,
    // Nothing else renews a plan that was made while its table was small.
    maxUses: 10_000,
  };
  return new PrismaPg(pool, { statementNameGenerator });
}
