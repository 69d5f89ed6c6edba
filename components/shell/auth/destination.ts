/** Where to go after signing in. Anybody can write the link, so it never leads off this site. */
export function destination(next: string | null, origin: string): string {
  try {
    const url = new URL(next ?? "/", origin);
    return url.origin === origin ? url.href : origin;
  } catch {
    return origin;
  }
}
