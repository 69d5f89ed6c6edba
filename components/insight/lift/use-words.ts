import { useTranslations } from "next-intl";
import { useStatistics } from "../sheet/use-statistics";

type Estimate = number | null;

/** A dash stands for a figure that the groups are too small to give. */
export interface Words {
  rate(rate: Estimate): string;
  difference(difference: Estimate): string;
  differenceInterval(low: Estimate, high: Estimate): string;
  lift(lift: Estimate): string;
  liftInterval(low: Estimate, high: Estimate): string;
  p(p: Estimate): string;
}

/** A rule's outcome is a rate, whose differences are in points. A number's is a mean. */
export function useWords(isRate: boolean): Words {
  const t = useTranslations("lift");
  const { percent, signedPercent, number, signed, p } = useStatistics();
  const orDash = (show: (value: number) => string) => (value: Estimate) =>
    value === null ? "–" : show(value);
  const interval = (show: (value: number) => string) => (low: Estimate, high: Estimate) =>
    low === null || high === null ? "–" : t("between", { low: show(low), high: show(high) });
  const scaled = (value: number): string => signed(isRate ? 100 * value : value);
  return {
    rate: orDash(isRate ? percent : number),
    difference: orDash((value) => (isRate ? t("points", { value: scaled(value) }) : scaled(value))),
    differenceInterval: interval(scaled),
    lift: orDash(signedPercent),
    liftInterval: interval(signedPercent),
    p: orDash(p),
  };
}
