import { useLocale } from "next-intl";
import { useMemo } from "react";

export interface StatisticsFormat {
  /** Rates are often near 1%, where one decimal would hide the difference. */
  percent(fraction: number): string;
  signedPercent(fraction: number): string;
  number(value: number): string;
  signed(value: number): string;
  p(value: number): string;
}

const SMALLEST_P = 0.0001;

/** Estimates, to three significant digits or the nearest whole number, whichever says more. */
export function useStatistics(): StatisticsFormat {
  const locale = useLocale();
  return useMemo(() => {
    const formatWith = (options: Intl.NumberFormatOptions): ((value: number) => string) =>
      new Intl.NumberFormat(locale, {
        maximumSignificantDigits: 3,
        maximumFractionDigits: 0,
        roundingPriority: "morePrecision",
        ...options,
      }).format;
    const number = formatWith({});
    return {
      number,
      signed: formatWith({ signDisplay: "exceptZero" }),
      percent: formatWith({ style: "percent" }),
      signedPercent: formatWith({ style: "percent", signDisplay: "exceptZero" }),
      p: (value) => (value < SMALLEST_P ? `< ${number(SMALLEST_P)}` : number(value)),
    };
  }, [locale]);
}
