import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormat } from "../ui/use-format";
import classes from "./editor.module.css";
import { useStatus } from "./editor-state";

/** A node's count. While a newer one is on its way it is greyed, struck through and marked busy. */
export function LiveCount({
  nodeId,
  className = "",
}: {
  nodeId: string;
  className?: string;
}): ReactNode {
  const t = useTranslations("canvas");
  const format = useFormat();
  const { countOf, stale, reading } = useStatus();
  const count = countOf(nodeId);
  const waiting = stale && reading.rules.has(nodeId);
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
