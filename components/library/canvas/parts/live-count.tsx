import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useFormat } from "../../../ui/use-format";
import { useStatus } from "../state/editor-state";
import classes from "./parts.module.css";

/** Most answers come sooner than this, so quick edits do not flicker. */
const OVERDUE_MS = 300;

/**
 * The counts inside are greyed while newer ones are on their way, and soon struck through.
 * One attribute does that for them all, so that hundreds of cards need not be drawn again.
 */
export function CountScope({ children }: { children: ReactNode }): ReactNode {
  const { stale } = useStatus();
  const [overdue] = useDebouncedValue(stale, stale ? OVERDUE_MS : 0);
  const whileStale = overdue ? "overdue" : "stale";
  return (
    <div className={classes.scope} data-counts={stale ? whileStale : "current"}>
      {children}
    </div>
  );
}

interface LiveCountProps {
  count: number | undefined;
  className?: string;
}

export function LiveCount({ count, className = "" }: LiveCountProps): ReactNode {
  const format = useFormat();
  return (
    <span
      className={`${classes.count} ${className}`}
      data-testid="count"
      data-known={count !== undefined}
    >
      {format.count(count)}
    </span>
  );
}
