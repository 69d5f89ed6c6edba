import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormat } from "../ui/use-format";
import classes from "./editor.module.css";

interface LiveCountProps {
  count: number | undefined;
  /** Whether a newer count is on its way. */
  waiting: boolean;
  className?: string;
}

/** A node's count. While a newer one is on its way it is greyed, struck through and marked busy. */
export function LiveCount({ count, waiting, className = "" }: LiveCountProps): ReactNode {
  const t = useTranslations("canvas");
  const format = useFormat();
  return (
    <span
      className={`${classes.count} ${className}`}
      data-testid="count"
      data-stale={(waiting && count !== undefined) || undefined}
      aria-busy={waiting}
      title={waiting ? t("counting") : undefined}
    >
      {count === undefined ? (waiting ? "…" : "–") : format.count(count)}
    </span>
  );
}
