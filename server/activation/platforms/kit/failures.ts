// How a platform says no. Each message is the platform's own reason. Secrets are taken out before it is shown.

import type { Rejection } from "./define";

export class PlatformFailure extends Error {}

/** Worth another try soon: the network, or the platform's own trouble. */
export class Unavailable extends PlatformFailure {}

/** Nothing more is sent to the destination until the wait is over. Without `waitMs`, Corral backs off by itself. */
export class Throttled extends PlatformFailure {
  constructor(
    reason: string,
    readonly waitMs?: number,
  ) {
    super(reason);
  }
}

/** The credentials are dead, or lack a right. */
export class Denied extends PlatformFailure {}

/** Someone has to act, as when the remote audience was deleted. */
export class Stopped extends PlatformFailure {}

/**
 * Some rows kept the batch from being taken whole. Those that are `named` are left out and the rest is sent again.
 * If none is named, the batch is halved until they are found.
 */
export class BadRows extends PlatformFailure {
  constructor(
    reason: string,
    readonly named: readonly Rejection[] = [],
  ) {
    super(reason);
  }
}
