import type { ReactNode } from "react";
import classes from "./parts.module.css";

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className={classes.heading}>{title}</h3>
      {children}
    </div>
  );
}

export function Note({
  tone,
  children,
}: {
  tone?: "caution" | "wrong";
  children: ReactNode;
}): ReactNode {
  return (
    <div className={classes.note} data-tone={tone}>
      {children}
    </div>
  );
}
