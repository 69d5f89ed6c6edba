import type { CurvePoint, LookalikeModel } from "@/server/shared/lookalikes";

type Curve = Pick<LookalikeModel, "curve" | "baseRate" | "seed">;

/** The curve's figures for any size up to all the candidates, with recall on a straight line between its points. */
export function estimateAt({ curve, baseRate, seed }: Curve, size: number): CurvePoint {
  const before = curve.findLast((point) => point.size < size) ?? { size: 0, recall: 0 };
  const after = curve.find((point) => point.size >= size) ?? { size, recall: 1 };
  const along = (size - before.size) / (after.size - before.size);
  const recall = before.recall + along * (after.recall - before.recall);
  const precision = (recall * seed.count) / (recall * seed.count + size);
  return { size, recall, precision, lift: precision / baseRate };
}
