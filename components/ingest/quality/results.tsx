import { Badge, Box, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { QUALITY_LIMITS, type QualityResult } from "@/server/shared/quality";
import { Disclosure } from "../../ui/disclosure";
import { Rows } from "../../ui/rows";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";

export const POLLING = { refetchInterval: 3000 };

const COLORS = { passed: "teal", warned: "yellow", blocked: "red", overridden: "indigo" };

export function OutcomeBadge({ outcome }: Pick<QualityResult, "outcome">): ReactNode {
  const t = useTranslations("quality.outcomes");
  return <Badge color={COLORS[outcome]}>{t(outcome)}</Badge>;
}

/** Reading the failing rows is audited, so they are never fetched again automatically. */
function FailingRows({ id }: Pick<QualityResult, "id">): ReactNode {
  const t = useTranslations("quality.rows");
  const query = useQuery(
    useTRPC().quality.rows.queryOptions({ id }, { refetchOnWindowFocus: false, gcTime: 0 }),
  );
  return (
    <QueryState query={query}>
      {({ columns, rows }) => (
        <>
          <Box
            mah={316}
            style={{ overflow: "auto" }}
            tabIndex={0}
            role="region"
            aria-label={t("title")}
          >
            <Table
              stickyHeader
              fz="xs"
              w="auto"
              miw={320}
              verticalSpacing={4}
              data={{
                head: columns,
                body: rows.map((row) =>
                  row.map(
                    (cell) =>
                      cell || (
                        <Text key="blank" span inherit c="dimmed" fs="italic">
                          {t("blank")}
                        </Text>
                      ),
                  ),
                ),
              }}
            />
          </Box>
          {rows.length >= QUALITY_LIMITS.sampleRows && (
            <Hint>{t("some", { count: rows.length })}</Hint>
          )}
        </>
      )}
    </QueryState>
  );
}

/** What a rule found, and the failing rows. With `isTold`, the page already says what, so only the rows. */
export function Found({ result, isTold }: { result: QualityResult; isTold?: boolean }): ReactNode {
  const t = useTranslations("quality.rows");
  const { text } = useNotice();
  const maySee = useCan()("users:read");
  return (
    <div>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {!isTold && text(result.reason)}
      </Text>
      {result.hasRows && maySee && (
        <Disclosure label={t("title")}>
          <FailingRows id={result.id} />
        </Disclosure>
      )}
    </div>
  );
}

export function History({ rule, failed = false }: { rule?: string; failed?: boolean }): ReactNode {
  const t = useTranslations("quality.history");
  const format = useFormat();
  const query = useQuery(useTRPC().quality.results.queryOptions({ rule, failed }, POLLING));
  const when = ({ at, occasion }: QualityResult): ReactNode => (
    <>
      {format.dateTime(at)}
      <Hint>{t(`occasions.${occasion}`)}</Hint>
    </>
  );
  return (
    <QueryState query={query}>
      {({ results }) => (
        <Rows
          rows={results}
          keyOf={({ id }) => id}
          empty={t(failed ? "noFailures" : "none")}
          columns={[
            { heading: t("when"), width: 200, cell: when },
            {
              heading: t("outcome"),
              width: 130,
              cell: ({ outcome }) => <OutcomeBadge outcome={outcome} />,
            },
            { heading: t("found"), cell: (result) => <Found result={result} /> },
          ]}
        />
      )}
    </QueryState>
  );
}
