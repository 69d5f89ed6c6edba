import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import {
  type Base,
  baseOfSaved,
  type Change,
  type Comparison,
  type Figures,
  type TgiRow,
} from "#shared/reports";
import { rowMaker } from "../figures";
import { baselineOf, type Measurement } from "../measurement";
import { identityOf, presentHeading } from "../present";
import { readFinishedReport } from "./read";

const LARGE_CHANGE = 0.2;

/** Every value that a run kept, with one audience's figures, and which of them were its findings. */
function rowsOf(
  run: Measurement,
  audienceId: string,
  base: Base,
): { rows: Map<string, TgiRow>; findings: Set<string> } {
  const audience = run.audiences.findIndex(({ id }) => id === audienceId);
  const toRow = rowMaker(run, base);
  const { findings } = run.ranking;
  const own = findings.filter((each) => each.audience === audience && each.base === base);
  return {
    rows: new Map(
      [...findings, ...run.values].map((value) => [identityOf(value), toRow(audience, value)]),
    ),
    findings: new Set(own.map(identityOf)),
  };
}

function figuresIn(row: TgiRow | undefined): Figures | null {
  if (!row) return null;
  const { audience, audienceId, tag, value, label, range, defining, ...figures } = row;
  return figures;
}

/** By how many times the later interval lies above the earlier one. Above 1, they do not overlap. */
function clearance(earlier: Figures | null, later: Figures | null): number {
  if (!earlier?.high || !later?.low || (earlier.small && later.small)) return 0;
  return later.low / earlier.high;
}

function verdictOn(earlier: Figures | null, later: Figures | null): Change["verdict"] {
  if (!earlier || !later) return "unmatched";
  if (clearance(earlier, later) > 1) return "rose";
  return clearance(later, earlier) > 1 ? "fell" : "unclear";
}

function changesOf(runs: readonly Measurement[], audienceId: string, base: Base): Change[] {
  const [before, after] = runs.map((run) => rowsOf(run, audienceId, base));
  if (!before || !after) return [];
  const changes = [...new Map([...before.rows, ...after.rows])].flatMap(([identity, row]) => {
    const earlier = figuresIn(before.rows.get(identity));
    const later = figuresIn(after.rows.get(identity));
    const verdict = verdictOn(earlier, later);
    const isFinding = before.findings.has(identity) || after.findings.has(identity);
    if (row.defining || !(isFinding || verdict === "rose" || verdict === "fell")) return [];
    const { audience, tag, value, label, range } = row;
    const change = later?.tgi == null || earlier?.tgi == null ? null : later.tgi - earlier.tgi;
    return [{ audience, audienceId, tag, value, label, range, earlier, later, change, verdict }];
  });
  const strength = ({ earlier, later }: Change): number =>
    Math.max(clearance(earlier, later), clearance(later, earlier));
  return changes.sort((left, right) => strength(right) - strength(left));
}

function cautionsOn(earlier: Measurement, later: Measurement): Notice[] {
  const setting = ({ baseline, within }: Measurement): string =>
    JSON.stringify([baseline?.id, baseline?.fingerprint, within.map(identityOf).sort()]);
  const edits = later.audiences.flatMap(({ id, name, fingerprint }) => {
    const before = earlier.audiences.find((audience) => audience.id === id);
    return before && before.fingerprint !== fingerprint
      ? notice("report.otherRule", { audience: name })
      : [];
  });
  const sizes = {
    earlier: baselineOf(earlier, earlier.sizes),
    later: baselineOf(later, later.sizes),
  };
  const isResized = Math.abs(sizes.later - sizes.earlier) > LARGE_CHANGE * sizes.earlier;
  return [
    ...(isResized ? [notice("report.baselineResized", sizes)] : []),
    ...(setting(earlier) === setting(later) ? [] : [notice("report.otherBaseline")]),
    ...edits,
  ];
}

export function compareMeasurements(
  earlier: Measurement,
  later: Measurement,
  base: Base,
): Comparison {
  if (earlier.dataVersion.countedAt > later.dataVersion.countedAt) {
    throw new CorralError("report.notEarlier");
  }
  const common = later.audiences.filter(({ id }) =>
    earlier.audiences.some((audience) => audience.id === id),
  );
  if (common.length === 0) throw new CorralError("report.nothingInCommon");
  return {
    earlier: presentHeading(earlier, base),
    later: presentHeading(later, base),
    rows: common.flatMap(({ id }) => changesOf([earlier, later], id, base)),
    warnings: cautionsOn(earlier, later),
  };
}

export async function compareReports(
  stores: Stores,
  { id, against, base }: { id: string; against: string; base?: Base | undefined },
): Promise<Comparison> {
  const { report, measurement } = await readFinishedReport(stores, id);
  const earlier = await readFinishedReport(stores, against);
  const chosen = base ?? baseOfSaved(report.definition);
  return compareMeasurements(earlier.measurement, measurement, chosen);
}
