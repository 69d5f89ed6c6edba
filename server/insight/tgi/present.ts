// Turns counts into what the API returns, alike for a report made now and for a saved one.

import { groupBy, sumBy } from "es-toolkit";
import { quoteSome } from "#engine/rules/normalise";
import { byPlace } from "#library/tags/order";
import { type Notice, notice } from "#shared/notices";
import {
  type Base,
  type CrossTab,
  type Figures,
  type Heading,
  TGI_LIMITS,
  type TgiReport,
  type TgiValue,
} from "#shared/reports";
import { compareCoverage } from "./coverage";
import { figuresOf, rowMaker } from "./figures";
import {
  baselineOf,
  type Crossing,
  type Frame,
  type MeasuredValue,
  positionsOf,
  type Ranking,
} from "./measurement";
import { leadingRows, sentenceOf } from "./portrait";

export function identityOf({ tag, value }: TgiValue): string {
  return JSON.stringify([tag, value]);
}

function explainSizes(frame: Frame): Notice[] {
  const ofAudiences = frame.audiences.flatMap(({ name }, index) => {
    const [own, baseline, both] = positionsOf(frame, index).map((at) => frame.sizes[at]);
    if (own === 0) return notice("tgi.emptyAudience", { audience: name });
    return own === both && baseline === both
      ? notice("tgi.sameAsBaseline", { audience: name })
      : [];
  });
  const isEmpty = baselineOf(frame, frame.sizes) === 0;
  return [...ofAudiences, ...(isEmpty ? [notice("tgi.emptyBaseline")] : [])];
}

function explainHolders(frame: Frame): Notice[] {
  return frame.audiences.flatMap(({ name }, index) =>
    frame.tags
      .filter(({ holders }) => holders?.[index + 1] === 0 && frame.sizes[index + 1] !== 0)
      .map((tag) => notice("tgi.noHolders", { audience: name, tag: tag.name })),
  );
}

function explainRareValues({ tags }: Frame): Notice[] {
  const names = tags.flatMap(({ name, lacksRareValues }) => (lacksRareValues ? name : []));
  const { values, more } = quoteSome(names);
  const params = { tags: values, more, fewest: TGI_LIMITS.fewestUsersSaved };
  return names.length > 0 ? [notice("report.rareValues", params)] : [];
}

export function presentHeading(frame: Frame, base: Base, rows: readonly Figures[] = []): Heading {
  const { audiences, baseline, sizes } = frame;
  const baselineSize = baselineOf(frame, sizes);
  const hasZeroBaseline =
    baselineSize > 0 && rows.some(({ count, baselineCount }) => count > 0 && baselineCount === 0);
  return {
    audiences: audiences.map((audience, index) => ({
      ...audience,
      count: sizes[index + 1] ?? 0,
      definingTags: [...audience.definingTags],
    })),
    baseline: { id: baseline?.id ?? null, name: baseline?.name ?? null, count: baselineSize },
    within: [...frame.within],
    base,
    dataVersion: frame.dataVersion,
    tags: frame.tags.map(({ builtOn, edges, holders, lacksRareValues, ...tag }) => tag),
    warnings: [
      ...explainSizes(frame),
      ...(hasZeroBaseline ? [notice("tgi.zeroBaseline")] : []),
      ...explainRareValues(frame),
      ...frame.warnings,
    ],
  };
}

export function presentValues(
  frame: Frame,
  values: readonly MeasuredValue[],
  base: Base,
): TgiReport {
  const toRow = rowMaker(frame, base);
  // A key that is a whole number would change the order of the tags.
  const ofTags = Object.values(groupBy(values, ({ tag }) => `tag ${tag}`));
  const ordered = ofTags.flatMap((own) => byPlace(own, ({ place }) => place));
  const rows = frame.audiences.flatMap((_, index) => ordered.map((value) => toRow(index, value)));
  const heading = presentHeading(frame, base, rows);
  const warnings = [...heading.warnings, ...(base === "holders" ? explainHolders(frame) : [])];
  return {
    ...heading,
    warnings,
    rows,
    coverage: compareCoverage(frame),
    portraits: [],
    matrix: [],
  };
}

export function presentRanking(frame: Frame, ranking: Ranking, base: Base): TgiReport {
  const toRow = rowMaker(frame, base);
  const tagNames = new Map(frame.tags.map(({ key, name }) => [key, name]));
  const sections = frame.audiences.map(({ id, definingTags }, index) => {
    const isOwn = (entry: { audience: number; base: Base }): boolean =>
      entry.audience === index && entry.base === base;
    const rows = ranking.findings
      .filter(isOwn)
      .map((finding) => ({ ...toRow(index, finding), q: finding.q }));
    const tallies = ranking.tallies.filter(isOwn).filter(({ tag }) => !definingTags.includes(tag));
    const tested = sumBy(tallies, (tally) => tally.tested);
    const portrait = {
      audienceId: id,
      tested,
      findings: sumBy(tallies, (tally) => tally.findings),
      traits: leadingRows(rows, tested).map((row) => ({
        sentence: sentenceOf(row, tagNames.get(row.tag) ?? row.tag, base),
        row,
      })),
    };
    return { rows, portrait };
  });

  const rows = sections.flatMap((section) => section.rows);
  const portraits = sections.map(({ portrait }) => portrait);
  const counted = new Map(ranking.findings.map((finding) => [identityOf(finding), finding]));
  const leading = new Set(
    portraits.flatMap(({ traits }) =>
      traits.flatMap(({ row }) => counted.get(identityOf(row)) ?? []),
    ),
  );
  const matrix = [...leading].flatMap((value) =>
    frame.audiences.map((_, index) => toRow(index, value)),
  );
  const coverage = compareCoverage(frame);
  return { ...presentHeading(frame, base, rows), rows, coverage, portraits, matrix };
}

export function presentCrossing(frame: Frame, crossing: Crossing, base: Base): CrossTab {
  const { tags, down, across, holders } = crossing;
  const cells = frame.audiences.flatMap(({ id, name }, audience) =>
    crossing.cells.map((counts, index) => ({
      audience: name,
      audienceId: id,
      row: Math.floor(index / across.length),
      column: index % across.length,
      ...figuresOf(frame, audience, counts, base === "holders" ? holders : frame.sizes),
    })),
  );
  const heading = presentHeading({ ...frame, tags }, base, cells);
  return { ...heading, down: [...down], across: [...across], cells };
}
