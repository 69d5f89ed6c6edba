/** A failure whose message is all that the person needs to see. */
export class CommandError extends Error {
  override readonly name = "CommandError";

  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file or directory",
  EACCES: "permission is denied",
  EISDIR: "it is a directory",
  ENOTDIR: "part of the path is not a directory",
  EEXIST: "a file is in the way",
  ENOSPC: "the disk is full",
  EROFS: "the file system is read-only",
};

/** One line for what was foreseen, and the stack for what was not. */
export function describeError(error: unknown): string[] {
  if (!(error instanceof Error)) {
    return [String(error)];
  }
  // By name, because the server is another bundle with its own copy of each class.
  if (error.name === "CommandError" || error.name === "CorralError") {
    return [error.message];
  }
  const { code = "", path } = error as NodeJS.ErrnoException;
  if (FILE_FAULTS[code]) {
    return [`Cannot use ${path ?? "the file"}: ${FILE_FAULTS[code]}.`];
  }
  return (error.stack ?? error.message).split("\n");
}
