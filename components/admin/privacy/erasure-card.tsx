import { Anchor, Badge, Button, Stack } from "@mantine/core";
import { IconUserX } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ErasureList } from "@/server/shared/privacy";
import { syncHref } from "../../activation/syncs/parts/use-syncs";
import { EraseDialog } from "../../library/users/requests/erase-dialog";
import { Link } from "../../ui/link";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { LoadingState, QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { RunningJobs } from "./running-jobs";

/** Purging goes on long after the dialog has closed. */
const POLL_MS = 5000;

/** The destinations that may still have the erased users. */
function Unconfirmed({
  syncs,
}: {
  syncs: ErasureList["erasures"][number]["unconfirmed"];
}): ReactNode {
  const t = useTranslations("privacy.erasure");
  if (syncs.length === 0) return <Hint size="sm">{t("confirmed")}</Hint>;
  return (
    <Stack gap={2} align="flex-start">
      <Badge color="yellow">{t("unconfirmed")}</Badge>
      {syncs.map(({ syncId, destination, remote }) => (
        <Anchor key={syncId} component={Link} href={syncHref(syncId)} size="sm">
          {destination} · {remote}
        </Anchor>
      ))}
    </Stack>
  );
}

export function ErasureCard(): ReactNode {
  const t = useTranslations("privacy.erasure");
  const tUsers = useTranslations("users");
  const common = useTranslations("privacy");
  const format = useFormat();
  const paging = usePaging(5);
  const [erasing, setErasing] = useState(false);
  const query = useQuery(
    useTRPC().privacy.erasures.queryOptions(paging.range, {
      placeholderData: keepPreviousData,
      refetchInterval: POLL_MS,
    }),
  );
  return (
    <Section
      title={t("title")}
      description={t("description")}
      actions={
        <Button
          size="xs"
          color="red"
          variant="light"
          leftSection={<IconUserX size={15} />}
          onClick={() => setErasing(true)}
        >
          {tUsers("erasure.erase")}
        </Button>
      }
    >
      <QueryState query={query} loading={<LoadingState rows={2} />}>
        {({ erasures, total }) => (
          <>
            <Rows
              rows={erasures}
              keyOf={({ number }) => number}
              empty={t("empty")}
              columns={[
                { heading: common("when"), cell: ({ createdAt }) => format.dateTime(createdAt) },
                { heading: common("who"), cell: ({ createdBy }) => createdBy },
                {
                  heading: t("state"),
                  cell: ({ purged }) => (
                    <Badge color={purged ? "teal" : "yellow"}>
                      {t(purged ? "purged" : "hidden")}
                    </Badge>
                  ),
                },
                {
                  heading: t("destinations"),
                  cell: ({ unconfirmed }) => <Unconfirmed syncs={unconfirmed} />,
                },
                {
                  heading: common("entries"),
                  kind: "number",
                  cell: ({ entries }) => format.count(entries),
                },
                {
                  heading: t("erased"),
                  kind: "number",
                  cell: ({ erased }) => format.count(erased),
                },
              ]}
            />
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
      {erasing ? <EraseDialog onClose={() => setErasing(false)} /> : <RunningJobs kind="erase" />}
    </Section>
  );
}
