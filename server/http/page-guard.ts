import type { Authenticator } from "../auth/authenticate";
import type { RequestHandler } from "./listen";

const OPEN_PATH = /^\/(sign-in|setup|icon\.svg|favicon\.ico|_next\/static\/.+)$/;

/** Sends anyone without a session to sign in, and from there back to where they were going. */
export function guardPages(authenticator: Authenticator, pages: RequestHandler): RequestHandler {
  return async (request, response) => {
    // Parsed, so that dot segments are judged by where they lead.
    const { pathname, search } = new URL(`http://corral/${request.url?.replace(/^\/+/, "")}`);
    if (!OPEN_PATH.test(pathname) && !(await authenticator.findSession(request.headers.cookie))) {
      const wanted = pathname + search;
      const location = wanted === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(wanted)}`;
      response.writeHead(302, { location, "cache-control": "no-store" }).end();
      return;
    }
    response.setHeader("x-frame-options", "DENY");
    response.setHeader("referrer-policy", "same-origin");
    await pages(request, response);
  };
}
