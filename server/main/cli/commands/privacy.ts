import { Command } from "commander";
import type {
  ErasureResult,
  SuppressionCheck,
  SuppressionResult,
  UserExport,
} from "#shared/privacy";
import type { Api } from "../client/api";
import { followJob, runJob } from "../client/follow-job";
import { withReadingOptions } from "../client/reading-options";
import { openSession } from "../client/session";
import { formatCount } from "../client/terminal";
import { uploadFile } from "../client/transfer";

function takingIdFile(name: string, what: string): Command {
  return withReadingOptions(new Command(name))
    .argument("<file>", `${what}, one a line or in a table, or - for stdin`)
    .option("--id <column>", "the column of IDs, in a file with a header");
}

async function submit<Result>(
  api: Api,
  path: string,
  file: string,
  choices: object,
): Promise<Result> {
  const upload = await uploadFile(api, file, "/privacy/uploads");
  return (await runJob<Result>(api, path, { ...choices, uploadId: upload.id })).result;
}

export const eraseCommand: Command = takingIdFile("erase", "user IDs")
  .description("erase users for good, and wait until the packages that held them are rebuilt")
  .option("--wait-for-purge", "also wait until their rows are removed")
  .action(
    async (
      file: string,
      { waitForPurge, ...choices }: { waitForPurge?: boolean },
      command: Command,
    ) => {
      const { api, report } = openSession(command);
      const result = await submit<ErasureResult>(api, "/erasures", file, choices);
      if (waitForPurge) await followJob(api, result.purgeJobId);
      report(result, () => [
        `IDs: ${formatCount(result.entries)}`,
        `Users erased: ${formatCount(result.erased)}`,
        `Packages rebuilt: ${formatCount(result.rebuilt)}`,
      ]);
    },
  );

export const suppressCommand: Command = takingIdFile("suppress", "IDs, raw or hashed")
  .description("keep users out of every package from now on")
  .option("--id-type <type>", "user, or an identifier type such as email (default: user)")
  .option("--remove", "take the IDs off the list instead")
  .option("--country <code>", "for phone numbers without a country code, such as CN")
  .option("--note <text>", "why, for the list of changes")
  .action(async (file: string, { remove, ...choices }: { remove?: boolean }, command: Command) => {
    const { api, report } = openSession(command);
    const action = remove ? "remove" : "add";
    const result = await submit<SuppressionResult>(api, "/suppressions", file, {
      ...choices,
      action,
    });
    report(result, () => [
      `Entries: ${formatCount(result.entries)}`,
      `Users matched: ${formatCount(result.matched)}`,
      `Users now suppressed: ${formatCount(result.suppressed)}`,
    ]);
  });

export const suppressedCommand: Command = new Command("suppressed")
  .description("test one ID against the suppression list")
  .argument("<id>", "raw or hashed")
  .option("--id-type <type>", "user, or an identifier type such as email (default: user)")
  .option("--country <code>", "for a phone number without a country code, such as CN")
  .action(async (id: string, choices: object, command: Command) => {
    const { api, report } = openSession(command);
    const found = await api.post<SuppressionCheck>("/suppressions/check", { ...choices, id });
    report(found, () => [
      `On the list: ${found.listed ? "yes" : "no"}`,
      `Users with this ID: ${formatCount(found.users)}`,
      `Of those, suppressed: ${formatCount(found.suppressed)}`,
      ...found.changes.map(
        ({ idType, createdAt, createdBy, note }) =>
          `Listed by ${idType} at ${createdAt} by ${createdBy}${note && `: ${note}`}`,
      ),
    ]);
  });

export const userExportCommand: Command = new Command("export")
  .description("print all that is held on one user, as JSON")
  .argument("<id>", "the user's ID")
  .action(async (id: string, _options, command: Command) => {
    const { api, report } = openSession(command);
    const held = await api.get<UserExport>(`/users/${encodeURIComponent(id)}/export`);
    report(held, () => JSON.stringify(held, null, 2).split("\n"));
  });
