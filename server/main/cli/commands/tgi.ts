import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { Command, InvalidArgumentError, Option } from "commander";
import type {
  Base,
  Comparison,
  CrossTab,
  ReportList,
  SavedReport,
  Subject,
  TgiReport,
  Trait,
} from "#shared/reports";
import { CommandError } from "../client/errors";
import { followJob } from "../client/follow-job";
import { collect, openSession, parseCount, type Session } from "../client/session";
import { tell } from "../client/terminal";
import { checkWritable, saveToFile } from "../client/transfer";
import {
  describeComparison,
  describeCrossTab,
  describeFindings,
  describeList,
  describeValues,
} from "./tgi-tables";

interface Options {
  baseline?: string;
  tag?: string[];
  base?: Base;
  minCount?: number;
  within?: Trait[];
  cross?: string[];
  save?: string;
  report?: string;
  rerun?: boolean;
  against?: string;
  delete?: boolean;
  list?: boolean;
  out?: string;
}

type Fields = Record<string, string | number | string[] | undefined>;

function toQuery(fields: Fields): URLSearchParams {
  return new URLSearchParams(
    Object.entries(fields).flatMap(([name, value]) =>
      [value ?? []].flat().map((each): [string, string] => [name, String(each)]),
    ),
  );
}

function collectTrait(text: string, earlier: Trait[] = []): Trait[] {
  const [, tag, operator, value = ""] = /^(.+?)(>=|<|=)(.+)$/s.exec(text) ?? [];
  if (!tag) throw new InvalidArgumentError("Write KEY=VALUE, KEY>=FROM or KEY<BELOW.");
  const range = operator === "<" ? { lt: value } : { gte: value };
  return [...earlier, operator === "=" ? { tag, value } : { tag, range }];
}

function checkOptions(audiences: readonly string[], options: Options): void {
  const { report, list, rerun, against, cross, out, save } = options;
  if ([audiences.length > 0, report !== undefined, list].filter(Boolean).length !== 1) {
    throw new CommandError("Name some audiences, or a saved report with --report, or use --list.");
  }
  if (report === undefined && (rerun || against !== undefined || options.delete)) {
    throw new CommandError("--rerun, --against and --delete need --report ID.");
  }
  if (report !== undefined && save !== undefined && !rerun) {
    throw new CommandError("With --report, --save names a rerun. Add --rerun.");
  }
  if (cross && cross.length !== 2) throw new CommandError("Give --cross twice, a tag each time.");
  if (save !== undefined && options.tag) {
    throw new CommandError(
      "A saved report covers all tags. Save it, then use --report ID --tag KEY.",
    );
  }
  if (out !== undefined && !/^\.(csv|xlsx)$/i.test(extname(out))) {
    throw new CommandError("The name after --out must end in .csv or .xlsx.");
  }
}

async function download(
  { api, report }: Session,
  path: string,
  fields: Fields,
  file: string,
  extra: object = {},
): Promise<void> {
  const format = extname(file).slice(1).toLowerCase();
  await saveToFile(await api.open("GET", `${path}?${toQuery({ ...fields, format })}`), file);
  report({ file, ...extra }, () => [`Wrote ${file}.`]);
}

async function showCurrent(session: Session, subject: Subject, options: Options): Promise<void> {
  const { api, report } = session;
  const { tag: tags, base, cross, out } = options;
  if (out !== undefined) {
    const within = subject.within?.map((trait) => JSON.stringify(trait));
    return download(session, "/tgi/export", { ...subject, within, tags, base, cross }, out);
  }
  if (cross) {
    const crossTab = await api.post<CrossTab>("/tgi/cross-tab", { ...subject, cross, base });
    return report(crossTab, () => describeCrossTab(crossTab));
  }
  const result = await api.post<TgiReport>("/tgi", { ...subject, tags, base });
  report(result, () => (tags ? describeValues(result) : describeFindings(result)));
}

async function showSaved(session: Session, saved: SavedReport, options: Options): Promise<void> {
  const { api, report } = session;
  const { tag: tags, base, against, out } = options;
  const path = `/reports/${saved.id}`;
  if (!saved.dataVersion) await followJob(api, saved.jobId);
  const identity = { id: saved.id, name: saved.name, url: saved.url };
  if (!session.json) tell(`${saved.name}: ${saved.url}`);

  if (out !== undefined) {
    return download(session, `${path}/export`, { tags, base, against }, out, identity);
  }
  if (against !== undefined) {
    const changes = await api.get<Comparison>(`${path}/comparison?${toQuery({ against, base })}`);
    return report({ ...identity, ...changes }, () => describeComparison(changes));
  }
  const result = await api.get<TgiReport>(`${path}/tgi?${toQuery({ tags, base })}`);
  const crossTab =
    saved.definition.cross && !tags
      ? await api.get<CrossTab>(`${path}/cross-tab?${toQuery({ base })}`)
      : undefined;
  report({ ...identity, ...result, crossTab }, () => [
    ...(tags ? describeValues(result) : describeFindings(result)),
    ...(crossTab ? ["", ...describeCrossTab(crossTab)] : []),
  ]);
}

async function runTgi(audiences: string[], options: Options, command: Command): Promise<void> {
  checkOptions(audiences, options);
  if (options.out !== undefined) await checkWritable(options.out);
  const session = openSession(command);
  const { api, report } = session;

  if (options.list) {
    const list = await api.get<ReportList>("/reports?limit=500");
    return report(list, () => describeList(list));
  }
  if (options.report !== undefined) {
    const path = `/reports/${encodeURIComponent(options.report)}`;
    if (options.delete) {
      return report((await json(await api.open("DELETE", path))) as object, () => ["Deleted."]);
    }
    const saved = await (options.rerun
      ? api.post<SavedReport>(`${path}/rerun`, { name: options.save })
      : api.get<SavedReport>(path));
    return showSaved(session, saved, options);
  }

  const { baseline, within, minCount: minimumCount, save: name, base, cross } = options;
  const subject = { audiences, baseline, within, minimumCount };
  if (name === undefined) return showCurrent(session, subject, options);
  const saved = await api.post<SavedReport>("/reports", { ...subject, name, base, cross });
  return showSaved(session, saved, options);
}

export const tgiCommand: Command = new Command("tgi")
  .description("show what sets audiences apart from a baseline")
  .argument("[audiences...]", "up to six names or IDs")
  .option("--baseline <audience>", "what to compare with (default: everyone)")
  .option("--tag <key>", "every value of this tag, instead of the findings (repeatable)", collect)
  .addOption(
    new Option(
      "--base <base>",
      "take shares of those who have the tag (the default), or of all members",
    ).choices(["holders", "members"]),
  )
  .option("--min-count <count>", "the members that a finding needs (default: 10)", parseCount)
  .option(
    "--within <trait>",
    "narrow the audiences to KEY=VALUE, KEY>=FROM or KEY<BELOW (repeatable)",
    collectTrait,
  )
  .addOption(
    new Option("--cross <key>", "a cross-tab of two tags (give it twice)")
      .argParser(collect)
      .conflicts("tag"),
  )
  .option("--save <name>", "save the report under this name")
  .addOption(
    new Option("--report <id>", "show a saved report").conflicts([
      "baseline",
      "minCount",
      "within",
      "cross",
    ]),
  )
  .option("--rerun", "with --report: run it again on the current data, as a new report")
  .addOption(
    new Option("--against <id>", "with --report: what changed since this earlier run").conflicts(
      "tag",
    ),
  )
  .addOption(
    new Option("--delete", "with --report: delete it").conflicts(["rerun", "against", "out"]),
  )
  .addOption(new Option("--list", "list the saved reports").conflicts(["out", "save"]))
  .option("--out <file>", "write a .csv or .xlsx file instead")
  .action(runTgi);
