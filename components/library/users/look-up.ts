/** Each look-up is audited, so none is repeated unasked, and none is kept once it is off the screen. */
export const ONLY_WHEN_ASKED = {
  gcTime: 0,
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
  trpc: { abortOnUnmount: true },
} as const;
