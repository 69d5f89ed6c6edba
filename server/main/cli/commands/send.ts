import { Command, Option } from "commander";
import { hashingSchema } from "#shared/presets";
import type { SendPreview, SendResult, StartedSync } from "#shared/syncs";
import { CommandError } from "../client/errors";
import { followJob } from "../client/follow-job";
import { collect, openSession } from "../client/session";
import { formatCount } from "../client/terminal";

interface Options {
  to: string;
  with?: string[];
  column?: string[];
  remote?: string;
  changes?: boolean;
  dryRun?: boolean;
}

function describe(counts: Pick<SendResult, "added" | "removed" | "changed" | "rejected">): string {
  const { added, removed, changed, rejected } = counts;
  const figures = { Added: added, Removed: removed, Changed: changed, Rejected: rejected };
  return Object.entries(figures)
    .map(([name, count]) => `${name}: ${formatCount(count)}.`)
    .join(" ");
}

async function sendAudience(audience: string, options: Options, command: Command): Promise<void> {
  const { to, with: more, column, remote, changes, dryRun, ...choices } = options;
  const { api, report } = openSession(command);
  const path = `/audiences/${encodeURIComponent(audience)}/sends`;
  const request = {
    ...choices,
    destination: to,
    moreIds: more?.map((idType) => ({ idType })),
    columns: column,
    remoteName: remote,
    sendsChanges: changes,
  };
  if (dryRun) {
    const preview = await api.post<SendPreview>(`${path}/preview`, request);
    const { heldBack, suppressed, withoutId } = preview;
    const leftOut = [heldBack, suppressed, withoutId].map(formatCount);
    return report(preview, () => [
      `A send to “${preview.remoteName}” would do this. ${describe(preview)}`,
      `Held back: ${leftOut[0]}. Suppressed: ${leftOut[1]}. Without this ID: ${leftOut[2]}.`,
      ...(preview.willHold ? ["The run would be held for its size."] : []),
    ]);
  }

  const { deliveryId, jobId, warnings } = await api.post<StartedSync>(path, request);
  if (jobId === null) throw new CommandError(warnings.map(({ message }) => message).join(" "));
  const result = await followJob<SendResult>(api, jobId);
  report({ ...result, deliveryId, warnings: [...warnings, ...result.warnings] }, () => [
    describe(result),
  ]);
}

export const sendCommand: Command = new Command("send")
  .description("send an audience to a destination: make that delivery, or run it again")
  .argument("<audience>", "a name or ID")
  .requiredOption("--to <destination>", "a name or ID")
  .option("--id-type <type>", "user or an identifier type (default: the platform's)")
  .option("--with <type>", "a further type of ID on each row (repeatable)", collect)
  .addOption(
    new Option("--hash <algorithm>", "how to hash the ID (default: as the preset does)").choices(
      hashingSchema.options,
    ),
  )
  .option("--preset <name>", "the format, and so the consent rule (default: the platform's)")
  .option(
    "--column <tag>",
    "a tag to send beside the ID, with csv or parquet (repeatable)",
    collect,
  )
  .option(
    "--remote <name>",
    "the audience, table or file pattern to make (default: the audience's name)",
  )
  .option("--remote-id <id>", "an audience that the destination has already")
  .option("--changes", "for files: send add and remove files, not the package")
  .option("--dry-run", "count what would be sent, and send nothing")
  .action(sendAudience);
