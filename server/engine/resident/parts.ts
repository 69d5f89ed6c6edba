import type { Loading } from "./loading";

/** Reads several parts of one kind at once. */
export type Loader<Subject> = (subjects: readonly Subject[], loading: Loading) => Promise<void>;

/** Something that is in memory whole or not at all. Its key names an allocation, so it cannot go stale. */
export interface Part {
  readonly key: string;
  /** A guess, which decides whether a request waits for it. Its true size is measured as it loads. */
  readonly bytes: number;
  readonly subject: unknown;
  readonly load: Loader<never>;
  /** Set if reading it costs no more than answering without it, so that a request waits however large it is. */
  readonly isAwaited?: boolean | undefined;
  /** Set if its loader has the rows already, and does not read them from the shards. */
  readonly isGiven?: boolean | undefined;
}

export function definePart<Subject>(
  load: Loader<Subject>,
  subject: Subject,
  { key, bytes, isAwaited, isGiven }: Omit<Part, "subject" | "load">,
): Part {
  return { key, bytes, isAwaited, isGiven, subject, load };
}
