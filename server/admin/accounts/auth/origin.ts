/**
 * Whether a browser sent the request from one of our own pages, under whatever name it reached
 * us by. Another port of the same host shares our cookies, so the port must match too.
 */
export function isOwnOrigin(headers: Headers, publicUrl: string): boolean {
  const origin = headers.get("origin") ?? "";
  return (
    headers.get("sec-fetch-site") === "same-origin" ||
    origin === publicUrl ||
    (URL.canParse(origin) && new URL(origin).host === headers.get("host"))
  );
}
