import type { ServerResponse } from "node:http";
import type { Authenticator } from "#kernel/actor/actor";
import { VISITOR_HEADER, type Visitor } from "#shared/accounts";
import { accessToPage, mayOpenPage } from "#shared/pages";
import type { RequestHandler } from "./listen";
import { protectPage } from "./security-headers";

const ASSET_PATH = /^\/(icon\.svg|favicon\.ico|_next\/static\/.+)$/;

function redirect(response: ServerResponse, location: string): void {
  response.writeHead(302, { location, "cache-control": "no-store" }).end();
}

/** Sends anyone without a session to sign in, and from there back to where they were going. */
export function guardPages(authenticator: Authenticator, pages: RequestHandler): RequestHandler {
  return async (request, response) => {
    // Parsed, so that dot segments are judged by where they lead.
    const { pathname, search } = new URL(`http://corral/${request.url?.replace(/^\/+/, "")}`);
    delete request.headers[VISITOR_HEADER];
    if (!ASSET_PATH.test(pathname) && accessToPage(pathname) !== "open") {
      const actor = await authenticator.findSession(request.headers.cookie);
      if (!actor) {
        const wanted = pathname + search;
        const query = wanted === "/" ? "" : `?next=${encodeURIComponent(wanted)}`;
        return redirect(response, `/sign-in${query}`);
      }
      if (!mayOpenPage(actor.scopes, pathname)) {
        return redirect(response, "/forbidden");
      }
      const visitor: Visitor = { id: actor.id, scopes: actor.scopes };
      request.headers[VISITOR_HEADER] = JSON.stringify(visitor);
    }
    protectPage(request, response);
    await pages(request, response);
  };
}
