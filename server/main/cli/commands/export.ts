import { extname } from "node:path";
import { Command, Option } from "commander";
import type { Link, Package } from "#shared/packages";
import { hashingSchema } from "#shared/presets";
import { CommandError } from "../client/errors";
import { followJob } from "../client/follow-job";
import { collect, openSession, parseCount } from "../client/session";
import { formatCount, tell, warn } from "../client/terminal";
import { checkWritable, saveToFile, writeToStdout } from "../client/transfer";

interface Options {
  with?: string[];
  column?: string[];
  out?: string;
  link?: boolean;
  userName?: string;
}

function describe({ members, suppressed, withoutId, lines }: Package): string {
  const [all, barred, without, written] = [members, suppressed, withoutId, lines].map((count) =>
    formatCount(count ?? 0),
  );
  return `Members: ${all}. Suppressed: ${barred}. Without this ID: ${without}. Lines: ${written}.`;
}

function partPath(path: string, part: number): string {
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}-part${part}${extension}`;
}

/** `phone`, or `phone:md5`. */
function readMoreId(text: string): { idType?: string; hash?: string } {
  const [idType, hash] = text.split(/:(.*)/);
  return { idType, hash };
}

async function exportAudience(audience: string, options: Options, command: Command): Promise<void> {
  const { with: moreIds, column: columns, out, link, userName, ...choices } = options;
  const { api, json, report } = openSession(command);
  if (userName && !link) throw new CommandError("--user-name protects a link. Add --link.");
  if (out) {
    await checkWritable(out);
  } else if (json && !link) {
    throw new CommandError(
      "The IDs and the JSON cannot both go to stdout. Add --out FILE or --link.",
    );
  }

  const { id, jobId } = await api.post<Pick<Package, "id" | "jobId">>("/packages", {
    audience,
    moreIds: moreIds?.map(readMoreId),
    columns,
    ...choices,
  });
  await followJob(api, jobId);
  const built = await api.get<Package>(`/packages/${id}`);
  const { members, suppressed, withoutId, membersWithId, withheld, lines, label, files, warnings } =
    built;
  const figures = {
    packageId: id,
    count: lines,
    members,
    suppressed,
    withoutId,
    membersWithId,
    withheld,
    lines,
    label,
    files,
    warnings,
  };

  if (link) {
    const { url, manifestUrl, expiresAt, password } = await api.post<Link>(
      `/packages/${id}/links`,
      { userName },
    );
    if (!json) {
      tell(
        `${describe(built)} The link expires at ${expiresAt}.${password ? ` Its password is ${password}` : ""}`,
      );
    }
    report({ url, manifestUrl, expiresAt, userName, password, ...figures }, () => [url ?? ""]);
  } else if (out) {
    const paths = files.map((_, index) => (files.length > 1 ? partPath(out, index + 1) : out));
    for (const [index, path] of paths.entries()) {
      await saveToFile(await api.open("GET", `/packages/${id}/file?part=${index + 1}`), path);
    }
    report({ paths, ...figures }, () => [describe(built), ...(paths.length > 1 ? paths : [])]);
  } else if (files.length > 1) {
    throw new CommandError(
      `The package comes in ${files.length} files, which cannot all go to stdout. Add --out FILE or --link.`,
    );
  } else {
    warn(warnings);
    await writeToStdout(await api.open("GET", `/packages/${id}/file`));
    if (process.stderr.isTTY) tell(describe(built));
  }
}

export const exportCommand: Command = new Command("export")
  .description("write an audience's members, one ID a line or as a platform takes them")
  .argument("<audience>", "a name or ID")
  .option("--id-type <type>", "user (the default) or an identifier type, such as idfa or email")
  .addOption(
    new Option("--hash <algorithm>", "how to hash each ID (default: as the preset does)").choices(
      hashingSchema.options,
    ),
  )
  .option(
    "--with <type[:hash]>",
    "a further type of ID on the same row, such as phone or phone:sha256 (repeatable)",
    collect,
  )
  .option("--preset <name>", "google, meta, tiktok, tencent, oceanengine, klaviyo, csv or parquet")
  .option(
    "--column <tag>",
    "a tag to write beside the ID, with csv or parquet (repeatable)",
    collect,
  )
  .option("--limit <N>", "keep exactly this many members, at random", parseCount)
  .option("--seed <text>", "picks the members for --limit (default: the audience's ID)")
  .option(
    "--exclude-days <N>",
    "leave out those who were in a package in the last N days",
    parseCount,
  )
  .option("--out <file>", "write to this file instead of stdout")
  .addOption(new Option("--link", "print a link that needs no account").conflicts("out"))
  .option("--user-name <name>", "make the link ask for this name and a generated password")
  .action(exportAudience);
