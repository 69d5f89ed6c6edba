/** Each look-up is audited, so none is repeated unasked, and none is kept once it is off the screen. */
export const ONLY_WHEN_ASKED = {
  gcTime: 0,
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
  trpc: { abortOnUnmount: true },
} as const;

/** An ID is any text, `..` included, so it travels in the query and not in the path. */
export function userHref(id: string, audience?: string): string {
  return `/users?${new URLSearchParams({ id, ...(audience && { audience }) })}`;
}
