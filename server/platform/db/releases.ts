/** A format of stored data that users have. The migrations that made it must never change. */
export interface Release {
  readonly format: number;
  readonly commit: string;
  /** The SHA-256 of each Prisma migration that it added, by name. */
  readonly metadata: Readonly<Record<string, string>>;
  /** The SHA-256 of each warehouse migration that it added, in order. */
  readonly engine: readonly string[];
}

export const RELEASES: readonly Release[] = [
  {
    format: 1,
    commit: "49ef029",
    metadata: {
      "0001_initial": "7d8d8648a4add2969144e0f401f86d8c9c5e07f9e80a75830eea4201023c767b",
    },
    engine: ["2e6b31468aacdf47fd0227a8fdc1b840eaaa57c2c765e26556d677deb61394e5"],
  },
];

export function isReleased(migration: string): boolean {
  return RELEASES.some(({ metadata }) => Object.hasOwn(metadata, migration));
}
