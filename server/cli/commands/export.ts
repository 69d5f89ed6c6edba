import { Command, Option } from "commander";
import type { Hash, Link, Package } from "../../shared/packages";
import { CommandError } from "../errors";
import { followJob } from "../follow-job";
import { openSession } from "../session";
import { formatCount, tell } from "../terminal";
import { checkWritable, saveToFile, writeToStdout } from "../transfer";

interface Options {
  idType?: string;
  hash?: Hash;
  out?: string;
  link?: boolean;
}

function describe({ members, membersWithId, lines }: Package): string {
  const [all, withId, written] = [members, membersWithId, lines].map((count) =>
    formatCount(count ?? 0),
  );
  return `Members: ${all}. With this ID: ${withId}. Lines: ${written}.`;
}

async function exportAudience(audience: string, options: Options, command: Command): Promise<void> {
  const { idType, hash, out, link } = options;
  const { api, json, report } = openSession(command);
  if (out) {
    await checkWritable(out);
  } else if (json && !link) {
    throw new CommandError(
      "The IDs and the JSON cannot both go to stdout. Add --out FILE or --link.",
    );
  }

  const { id, jobId } = await api.post<Pick<Package, "id" | "jobId">>("/packages", {
    audience,
    idType,
    hash,
  });
  await followJob(api, jobId);
  const built = await api.get<Package>(`/packages/${id}`);
  const { members, membersWithId, lines, sha256 } = built;
  const figures = { packageId: id, count: lines, members, membersWithId, lines, sha256 };

  if (link) {
    const { url, expiresAt } = await api.post<Link>(`/packages/${id}/links`);
    if (!json) {
      tell(`${describe(built)} The link expires at ${expiresAt}.`);
    }
    report({ url, expiresAt, ...figures }, () => [url ?? ""]);
    return;
  }
  const file = await api.open("GET", `/packages/${id}/file`);
  if (out) {
    await saveToFile(file, out);
    report({ file: out, ...figures }, () => [describe(built)]);
  } else {
    await writeToStdout(file);
    if (process.stderr.isTTY) {
      tell(describe(built));
    }
  }
}

export const exportCommand: Command = new Command("export")
  .description("write an audience's members, one ID a line")
  .argument("<audience>", "a name or ID")
  .option("--id-type <type>", "user (the default) or an identifier type, such as idfa or email")
  .addOption(new Option("--hash <algorithm>", "hash each ID").choices(["md5", "sha256"]))
  .option("--out <file>", "write to this file instead of stdout")
  .addOption(new Option("--link", "print a link that needs no account").conflicts("out"))
  .action(exportAudience);
