import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describeFailure } from "#kernel/procedure/failure";
import { problemResponse } from "#kernel/procedure/problem";
import type { Address } from "#platform/config/settings";
import { CorralError } from "#shared/errors";

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** How long requests under way get to finish when the server stops. */
const CLOSE_GRACE_MS = 2000;

export interface Listener {
  /** The one that was bound, which matters when 0 was asked for. */
  port: number;
  /** Until this is called, every request is answered with 503. */
  serve(handler: RequestHandler): void;
  close(): Promise<void>;
}

async function refuse(response: ServerResponse, error: CorralError): Promise<void> {
  const problem = problemResponse(error);
  const body = await problem.text();
  if (response.headersSent) {
    response.destroy();
  } else {
    response.writeHead(problem.status, Object.fromEntries(problem.headers)).end(body);
  }
}

const answerStarting: RequestHandler = async (request, response) => {
  const error = new CorralError("server.starting");
  response.setHeader("retry-after", "1");
  if (request.headers.accept?.includes("text/html")) {
    response.writeHead(503, { "content-type": "text/plain", refresh: "2" }).end(error.message);
  } else {
    await refuse(response, error);
  }
};

export async function listen({ host, port }: Address): Promise<Listener> {
  let handler = answerStarting;
  const server = createServer(
    {
      // An upload of many gigabytes takes as long as it takes; TCP keep-alive finds dead peers.
      requestTimeout: 0,
      headersTimeout: 60_000,
      keepAlive: true,
      keepAliveInitialDelay: 60_000,
      // Longer than proxies keep idle connections, so they never reuse one that is being closed.
      keepAliveTimeout: 75_000,
    },
    (request, response) => {
      handler(request, response).catch((error) => refuse(response, describeFailure(error)));
    },
  );
  await once(server.listen(port, host), "listening").catch((cause: NodeJS.ErrnoException) => {
    const code = cause.code === "EADDRINUSE" ? "server.portTaken" : "server.cannotListen";
    throw new CorralError(code, { host, port, reason: cause.code ?? cause.message }, { cause });
  });

  return {
    port: (server.address() as AddressInfo).port,
    serve(next): void {
      handler = next;
    },
    async close(): Promise<void> {
      const timer = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(timer);
    },
  };
}
