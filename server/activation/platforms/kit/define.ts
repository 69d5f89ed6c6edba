// What a platform has to provide. Planning, retries, finding bad rows and the record of what was sent are the
// same for all, and are in `syncs/`.

import type { Readable } from "node:stream";
import type { z } from "zod";
import type { Remote, RemoteStatus, Words } from "#shared/destinations";
import type { Format } from "#shared/packages";
import type { Tag } from "#shared/tags";

/** One setting. The form, the API's schema and the encryption of secrets all follow from these. */
export interface Field {
  /** Of a string, a number, a boolean or an enum. */
  readonly schema: z.ZodType;
  readonly label: Words;
  readonly help?: Words;
  /** The label of each value of an enum. */
  readonly choices?: Readonly<Record<string, Words>>;
  readonly isSecret?: boolean;
  /** Whether it takes several lines, as a key file does. */
  readonly isLong?: boolean;
  readonly isAdvanced?: boolean;
  /** Whether it says where members go. A change has to be confirmed as a move, and they are then all sent again. */
  readonly isPlace?: boolean;
  /** Whether the remote audiences belong to it, so that it cannot change while they have members. */
  readonly isAccount?: boolean;
  /** As `isPlace`, for a setting that goes with each member, such as their consent. */
  readonly callsForResend?: boolean;
  /** Makes a secret that was left out. */
  generate?(): string;
}

export type Fields = Readonly<Record<string, Field>>;
export type SettingsOf<Own extends Fields> = { [Key in keyof Own]: z.output<Own[Key]["schema"]> };

/** All that it takes to reach a destination. It never leaves the server. */
export interface Access<Settings = Record<string, unknown>> {
  /** With the secrets. */
  readonly settings: Settings;
  readonly signal: AbortSignal;
  /** Tokens that the platform has handed out. They are stored encrypted, and forgotten when a secret changes. */
  readonly tokens: Readonly<Record<string, string>>;
  keepTokens(tokens: Record<string, string>): Promise<void>;
}

export type TagColumn = Pick<Tag, "key" | "kind" | "multiple">;

/** A destination, and the audience at it that one sync keeps in step. */
export interface Target<Settings = Record<string, unknown>> extends Access<Settings> {
  readonly remote: Remote;
  readonly format: Format;
  readonly columns: readonly TagColumn[];
}

export interface Row {
  /** The first type of ID. In a row of several types it may be empty, unless the platform `isKeyed`. */
  readonly id: string;
  /** By type, the first one too, normalised and hashed as the format says. Only `isKeyed` gives several of a type. */
  readonly ids: Readonly<Record<string, readonly string[]>>;
  /** By key, as text: `12.5`, `2026-01-31`, `true`. A row to remove has none. */
  readonly tags: Readonly<Record<string, readonly string[]>>;
}

/** `change` is for a platform that `isKeyed`: the member is there already, with other tags or further IDs. */
export type Action = "remove" | "add" | "change";

/** For a platform that keeps members by keys of its own, where an ID may have changed by the time it is removed. */
export interface RemoteKeys {
  remember(rows: readonly Row[], keysByRow: readonly string[][]): Promise<void>;
  /** For each row, every key that was remembered. */
  recall(rows: readonly Row[]): Promise<string[][]>;
  forget(rows: readonly Row[]): Promise<void>;
}

export interface Batch {
  readonly keys: RemoteKeys;
  /** The same on each try of the same rows. */
  readonly id: string;
  readonly action: Action;
  readonly rows: readonly Row[];
}

export interface Rejection {
  /** In the batch's rows. */
  readonly index: number;
  readonly reason: string;
  /** Whether the row may be taken later as it is. It is then tried again with each run. */
  readonly mayPass?: boolean;
}

/** The platform has taken every row of the batch that is not `rejected`. */
export interface Answer {
  readonly rejected?: readonly Rejection[];
  /** From a platform that does the work later: what to ask it about. */
  readonly receipt?: string;
}

export interface RowSender {
  /** Must be safe to repeat. Removing a member who is not there is no error. Throws those of `failures.ts`. */
  send(batch: Batch): Promise<Answer>;
  /** For a platform that takes all batches in one transaction. */
  commit?(): Promise<void>;
  /** Gives up what was not committed. */
  close?(): Promise<void>;
}

export interface ReceiptStatus extends Pick<RemoteStatus, "matchRate"> {
  /** The rows of a `failed` one are sent again. */
  readonly state: "pending" | "done" | "failed";
  /** Rows that were dropped, which the platform counts but does not name. */
  readonly dropped?: readonly { reason: string; count: number }[];
  readonly reason?: string;
}

export interface RowSending<Settings> {
  readonly kind: "rows";
  readonly batchSize: number;
  /** Whether it keeps one record for each first ID, which may have tags. Otherwise it matches IDs to people. */
  readonly isKeyed: boolean;
  /** Whether starting afresh leaves nobody there but those who are then sent, as in a table of Corral's own. */
  readonly canReplace?: boolean;
  /** With `startsAfresh`, every member is about to be sent. */
  open(target: Target<Settings>, startsAfresh: boolean): Promise<RowSender>;
  /** For a platform that does the work later, and so perhaps in another order. */
  readonly receipts?: {
    readonly firstLookMs: number;
    /** After this long, no request is still waiting. */
    readonly longestMs: number;
    read(target: Target<Settings>, receipt: string): Promise<ReceiptStatus>;
  };
}

export interface FileSender {
  /** The file appears whole or not at all, in place of one of that name. `name` may have folders. */
  put(name: string, bytes: Readable): Promise<void>;
  /** Removing what is not there is no error. */
  remove(name: string): Promise<void>;
  close(): Promise<void>;
}

export interface FileSending<Settings> {
  readonly kind: "files";
  /** `syncId` lets a sender find what an earlier one of the same sync left when it was killed. */
  open(access: Access<Settings>, syncId: string): Promise<FileSender>;
}

export interface Platform<Own extends Fields = Fields, Settings = SettingsOf<Own>> {
  readonly type: string;
  readonly name: Words;
  readonly summary: Words;
  readonly fields: Own;
  /** How to mend credentials that are refused. It goes in the alert. */
  readonly remedy: Words;
  /** The presets whose outputs it takes, the default first, and the default type of ID. */
  readonly presets: readonly [string, ...string[]];
  readonly idType: string;
  readonly remoteLabel: Words;
  /** The name that a remote gets unless another is chosen, if the audience's own will not do. */
  nameFor?(audienceName: string): string;
  /** The connection test. It changes no audience. */
  check(access: Access<Settings>): Promise<void>;
  /** Throws a `CorralError` if the output cannot go there. A remote that is yet to be made has an empty `id`. */
  checkFit?(settings: Settings, format: Format, remote: Remote): void;
  /** Unset if a remote is only a name, which Corral sends along. */
  readonly remotes?: {
    /** All those that a sync could fill, through every page. */
    list(access: Access<Settings>): Promise<Remote[]>;
    create(target: Omit<Target<Settings>, "remote">, name: string): Promise<Remote>;
    readStatus?(target: Target<Settings>): Promise<RemoteStatus>;
  };
  readonly sending: RowSending<Settings> | FileSending<Settings>;
}

export function isKeyed({ sending }: Platform): boolean {
  return sending.kind === "rows" && sending.isKeyed;
}

export function definePlatform<const Own extends Fields>(platform: Platform<Own>): Platform {
  return platform as unknown as Platform;
}
