import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import type { Problem } from "#kernel/procedure/problem";
import { CommandError } from "./errors";
import type { Connection } from "./local-server";

interface Payload {
  headers: OutgoingHttpHeaders;
  body: string | AsyncIterable<Uint8Array>;
}

async function refusalIn(response: IncomingMessage, url: string): Promise<CommandError> {
  const body = await text(response);
  if (!response.headers["content-type"]?.startsWith("application/problem+json")) {
    const status = `${response.statusCode} ${response.statusMessage}`;
    return new CommandError(`The server at ${url} answered ${status}.`);
  }
  const { detail, node }: Problem = JSON.parse(body);
  return new CommandError(node && !detail.includes(node) ? `${detail} (node ${node})` : detail);
}

/** A client of /api/v1. It uses node:http because `fetch` gives up on an answer after five minutes. */
export class Api {
  /** Imported on demand, since TLS takes a local command longer to load than its request takes. */
  private readonly protocol: Promise<Pick<typeof import("node:http"), "request">>;

  constructor(private readonly connection: Connection) {
    this.protocol = connection.url.startsWith("https:")
      ? import("node:https")
      : import("node:http");
  }

  async get<Result>(path: string): Promise<Result> {
    return (await json(await this.open("GET", path))) as Result;
  }

  post<Result>(path: string, body: object = {}): Promise<Result> {
    const headers = { "content-type": "application/json" };
    return this.send(path, { headers, body: JSON.stringify(body) });
  }

  async send<Result>(path: string, payload: Payload): Promise<Result> {
    return (await json(await this.open("POST", path, payload))) as Result;
  }

  /** The response, still unread, if it is a success. */
  async open(method: string, path: string, payload?: Payload): Promise<IncomingMessage> {
    const { url, key } = this.connection;
    const { request } = await this.protocol;
    const headers = { authorization: `Bearer ${key}`, ...payload?.headers };
    const outgoing = request(`${url}/api/v1${path}`, {
      method,
      headers,
    });

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", ({ code, message }: NodeJS.ErrnoException) => {
        reject(
          new CommandError(`No answer from Corral at ${url} (${code ?? message}). Is it running?`),
        );
      });
      if (typeof payload?.body === "object") {
        Readable.from(payload.body, { objectMode: false }).on("error", reject).pipe(outgoing);
      } else {
        outgoing.end(payload?.body);
      }
    });
    if ((response.statusCode ?? 500) >= 300) {
      throw await refusalIn(response, url);
    }
    return response;
  }
}
