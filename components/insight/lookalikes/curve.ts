import type { CurvePoint } from "@/server/shared/lookalikes";

/** The figures for any size up to all the candidates, on a straight line between the curve's points. */
export function pointAt(curve: readonly CurvePoint[], size: number): CurvePoint | undefined {
  const after = curve.find((point) => point.size >= size);
  if (!after) return undefined;
  const before = curve.findLast((point) => point.size < size) ?? { ...after, size: 0, recall: 0 };
  const along = (size - before.size) / (after.size - before.size);
  const between = (figure: keyof CurvePoint): number =>
    before[figure] + along * (after[figure] - before[figure]);
  return {
    size,
    recall: between("recall"),
    precision: between("precision"),
    lift: between("lift"),
  };
}
