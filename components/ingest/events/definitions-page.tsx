"use client";

import { Anchor, Button, Card, Group, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { foldName } from "@/server/shared/text";
import { DetailsDrawer } from "../../ui/dialog";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { Rows } from "../../ui/rows";
import { SearchInput } from "../../ui/search-input";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { IfCan, useCan } from "../../ui/visitor";
import { PropertyMark } from "./property-mark";
import { type EventDefinitions, WithEvents } from "./with-events";

const SEARCH_FROM_EVENTS = 10;

function analysisHref(page: string, query: object): string {
  return `/events/${page}?${new URLSearchParams({ query: JSON.stringify(query) })}`;
}

interface EventDrawerProps {
  event: EventDefinitions["events"][number];
  onClose(): void;
}

function EventDrawer({
  event: { name: event, events, users },
  onClose,
}: EventDrawerProps): ReactNode {
  const t = useTranslations("events.definitions");
  const format = useFormat();
  const mayAnalyse = useCan()("reports:read");
  const personal = useTranslations("tagFields.personal");
  const query = useQuery(useTRPC().events.properties.queryOptions({ event }));
  return (
    <DetailsDrawer size={680} title={event} onClose={onClose}>
      <Stack gap="lg">
        <Group gap={48}>
          <Figure label={t("events")} value={format.count(events)} />
          <Figure label={t("users")} value={format.count(users)} />
          {mayAnalyse && (
            <Button
              ml="auto"
              variant="default"
              component={Link}
              href={analysisHref("trends", { event })}
            >
              {t("seeTrend")}
            </Button>
          )}
        </Group>
        <QueryState query={query}>
          {({ properties }) => (
            <Rows
              rows={properties}
              keyOf={({ name }) => name}
              empty={t("noProperties")}
              columns={[
                {
                  heading: t("property"),
                  cell: ({ name }) =>
                    mayAnalyse ? (
                      <Anchor
                        inherit
                        component={Link}
                        href={analysisHref("top-values", { event, property: name })}
                      >
                        {name}
                      </Anchor>
                    ) : (
                      name
                    ),
                },
                { heading: t("holds"), cell: ({ numeric }) => t(numeric ? "numbers" : "text") },
                {
                  heading: personal("label"),
                  cell: (row) => <PropertyMark event={event} property={row} />,
                },
                { heading: t("events"), kind: "number", cell: (row) => format.count(row.events) },
                {
                  heading: t("share"),
                  kind: "number",
                  cell: (row) => format.share(row.events, events),
                },
              ]}
            />
          )}
        </QueryState>
      </Stack>
    </DetailsDrawer>
  );
}

function DefinitionList({ events, anonymous }: EventDefinitions): ReactNode {
  const t = useTranslations("events.definitions");
  const format = useFormat();
  const [search, setSearch] = useState("");
  const [openName, setOpenName] = useSearchParameter("event");
  const open = events.find(({ name }) => name === openName);
  return (
    <Card p="lg" style={{ gap: 12 }}>
      {events.length >= SEARCH_FROM_EVENTS && (
        <SearchInput label={t("search")} maw={280} value={search} onChange={setSearch} />
      )}
      <Rows
        rows={events.filter(({ name }) => foldName(name).includes(foldName(search)))}
        keyOf={({ name }) => name}
        empty={t("noMatch")}
        columns={[
          {
            heading: t("event"),
            cell: ({ name }) => (
              <Anchor
                component="button"
                inherit
                fw={500}
                ta="left"
                onClick={() => setOpenName(name)}
              >
                {name}
              </Anchor>
            ),
          },
          { heading: t("events"), kind: "number", cell: (row) => format.count(row.events) },
          { heading: t("users"), kind: "number", cell: ({ users }) => format.count(users) },
          { heading: t("first"), kind: "number", cell: ({ firstAt }) => format.dateTime(firstAt) },
          { heading: t("last"), kind: "number", cell: ({ lastAt }) => format.dateTime(lastAt) },
        ]}
      />
      {anonymous > 0 && <Hint size="sm">{t("anonymous", { count: anonymous })}</Hint>}
      {open && <EventDrawer event={open} onClose={() => setOpenName(null)} />}
    </Card>
  );
}

export function DefinitionsPage(): ReactNode {
  const t = useTranslations("events");
  return (
    <TabFrame
      tab="events.definitions"
      title={t("definitions.title")}
      description={t("definitions.description")}
      actions={
        <IfCan scope="imports:write">
          <Button component={Link} href="/import/events" variant="default">
            {t("import")}
          </Button>
        </IfCan>
      }
    >
      <WithEvents fresh>{(definitions) => <DefinitionList {...definitions} />}</WithEvents>
    </TabFrame>
  );
}
