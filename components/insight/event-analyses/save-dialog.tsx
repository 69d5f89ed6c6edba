import { Anchor, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import type { Cell, SeriesKey } from "@/server/shared/analyses";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { JobDialog } from "../../ui/jobs/job-dialog";
import { TextLink } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

/** A bar, step or cell that someone clicked. */
export interface Picked {
  cell: Cell;
  series: SeriesKey;
  /** Who they are, in words. */
  name: string;
  users: number;
}

const savedSchema = z.object({ id: z.string(), name: z.string(), count: z.int() });

export function SaveDialog({ pick, onClose }: { pick: Picked; onClose(): void }): ReactNode {
  const t = useTranslations("eventAnalyses.save");
  const client = useTRPCClient();
  const [name, setName] = useState(pick.name.slice(0, 200));
  const { cell, series, users } = pick;
  return (
    <JobDialog
      title={t("title")}
      submitLabel={t("submit")}
      disabled={name.trim() === ""}
      start={() =>
        client.analyses.saveCell.mutate({
          name,
          cell,
          series: { audience: series.audience, value: series.value },
        })
      }
      report={(result) => {
        const saved = savedSchema.parse(result);
        return (
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {t("saved", saved)} <TextLink href={`/audiences/${saved.id}`}>{t("open")}</TextLink>
          </Text>
        );
      }}
      onEnd={useRefreshAudiences()}
      onClose={onClose}
    >
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {t("who", { name: pick.name, users })}
      </Text>
      <TextInput
        data-autofocus
        label={t("name")}
        description={t(cell.type === "paths" ? "fixed" : "follows")}
        maxLength={200}
        value={name}
        onChange={({ currentTarget }) => setName(currentTarget.value)}
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
    </JobDialog>
  );
}

interface UsersButtonProps {
  pick: Picked;
  onPick: ((pick: Picked) => void) | undefined;
  /** For a cell of a grid, which is clicked as a whole. */
  className?: string;
  children?: ReactNode;
}

/** A number of users, who can be saved by clicking it. */
export function UsersButton({ pick, onPick, className, children }: UsersButtonProps): ReactNode {
  const t = useTranslations("eventAnalyses.save");
  const count = useFormat().count(pick.users);
  if (!onPick || pick.users === 0) return <div className={className}>{children ?? count}</div>;
  const button = { title: t("hint", { name: pick.name }), onClick: () => onPick(pick) };
  return className ? (
    <UnstyledButton className={className} {...button}>
      {children}
    </UnstyledButton>
  ) : (
    <Anchor component="button" inherit {...button}>
      {count}
    </Anchor>
  );
}
