// A form sends all of its fields, so one that was left open would undo what others saved meanwhile.
import { z } from "zod";
import { CorralError } from "./errors";

export const expectedUpdatedAtSchema = z.iso
  .datetime()
  .optional()
  .describe("Answer 409 unless this is still its `updatedAt`");

export function refuseOutdatedEdit(updatedAt: Date, expected: string | undefined): void {
  if (expected !== undefined && Date.parse(expected) !== updatedAt.getTime()) {
    throw new CorralError("edit.outdated");
  }
}
