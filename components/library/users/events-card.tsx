import { Button, Card, Group, Text, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { EventSelect } from "../../fields/events/name-select";
import { useEventNames } from "../../fields/events/use-event-names";
import { Rows } from "../../ui/rows";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const PAGE = 20;

export function EventsCard({ id }: { id: string }): ReactNode {
  const t = useTranslations("users.events");
  const format = useFormat();
  const hasEvents = useEventNames().names.length > 0;
  const [{ event, offset }, setPage] = useState<{ event?: string; offset: number }>({ offset: 0 });
  const query = useQuery(
    useTRPC().events.ofUser.queryOptions(
      { id, event, offset, limit: PAGE },
      { enabled: hasEvents, gcTime: 0, placeholderData: keepPreviousData },
    ),
  );
  if (!hasEvents) return null;

  const turn = (pages: number): void => setPage({ event, offset: offset + pages * PAGE });
  return (
    <Card component="section" aria-label={t("title")} p="lg" style={{ gap: 8 }}>
      <Group justify="space-between">
        <Title order={3}>{t("title")}</Title>
        <EventSelect
          clearable
          aria-label={t("only")}
          placeholder={t("all")}
          value={event}
          onChange={(name) => setPage({ event: name, offset: 0 })}
          onClear={() => setPage({ offset: 0 })}
        />
      </Group>
      <QueryState query={query}>
        {({ events, more }) => (
          <>
            <Rows
              rows={events}
              keyOf={(_, index) => index}
              empty={t("none")}
              columns={[
                { heading: t("time"), width: 190, cell: ({ time }) => format.dateTime(time) },
                { heading: t("event"), width: 130, cell: (row) => row.event },
                {
                  heading: t("properties"),
                  cell: ({ properties }) => (
                    <Group gap="0 16px">
                      {Object.entries(properties).map(([name, value]) => (
                        <span key={name}>
                          <Text span inherit c="dimmed">
                            {name}
                          </Text>{" "}
                          {value}
                        </span>
                      ))}
                    </Group>
                  ),
                },
              ]}
            />
            {(more || offset > 0) && (
              <Group gap="xs" justify="flex-end">
                <Button
                  size="xs"
                  variant="default"
                  disabled={offset === 0}
                  onClick={() => turn(-1)}
                >
                  {t("newer")}
                </Button>
                <Button size="xs" variant="default" disabled={!more} onClick={() => turn(1)}>
                  {t("older")}
                </Button>
              </Group>
            )}
          </>
        )}
      </QueryState>
    </Card>
  );
}
