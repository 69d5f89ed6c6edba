/** The server is a bundle apart, which the bundler knows by this spelling of its path. */
export function loadServer(): Promise<typeof import("./serve")> {
  return import("./serve");
}
