import type { RemoteStatus } from "@/server/shared/destinations";
import { useFormat } from "../../../ui/use-format";

type Range = NonNullable<RemoteStatus["size"]>;

/** Platforms give a size or a match rate only as bounds. */
export function useRangeWords(): Record<"size" | "rate", (range: Range) => string> {
  const format = useFormat();
  const join = ({ low, high }: Range, write: (value: number) => string): string =>
    low === high ? write(low) : `${write(low)}–${write(high)}`;
  return {
    size: (range) => join(range, format.count),
    rate: (range) => join(range, format.percent),
  };
}
