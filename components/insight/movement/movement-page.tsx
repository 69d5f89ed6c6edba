"use client";

import { Button, Card, Checkbox, Group, Input, Select, SimpleGrid } from "@mantine/core";
import { IconChartSankey } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { movementQuerySchema } from "@/server/shared/movement";
import { type AsOf, asOfSchema } from "@/server/shared/rule";
import type { ListedTag } from "@/server/shared/tags";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { usualPastDay } from "../../fields/tags/as-of-field";
import { DateField } from "../../fields/values/date-field";
import { Link } from "../../ui/link";
import { EmptyState, LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useStored } from "../event-analyses/use-stored";
import { Sheet } from "../sheet/sheet";
import shared from "../sheet/sheet.module.css";
import { Flows } from "./flows";

const formSchema = movementQuerySchema.partial();

interface DayFieldProps {
  label: string;
  description: string;
  value: AsOf | undefined;
  onChange(value: AsOf | undefined): void;
}

function DayField({ label, description, value, onChange }: DayFieldProps): ReactNode {
  return (
    <Input.Wrapper
      size="xs"
      label={label}
      labelElement="div"
      description={description}
      inputWrapperOrder={["label", "input", "description"]}
    >
      <Group gap={4} wrap="nowrap" mb={4}>
        <DateField
          label={label}
          placeholder=""
          value={value}
          onChange={(day) => onChange(asOfSchema.safeParse(day).data)}
        />
      </Group>
    </Input.Wrapper>
  );
}

function MovementOfTags({ tags }: { tags: [ListedTag, ...ListedTag[]] }): ReactNode {
  const t = useTranslations("movement");
  const format = useFormat();
  const startOf = (own: ListedTag): object => ({ tag: own.key, from: usualPastDay(own) });
  const [form, change] = useStored("query", formSchema, startOf(tags[0]));
  const [showsStayers, setShowsStayers] = useState(false);
  const tag = tags.find(({ key }) => key === form.tag) ?? tags[0];
  const { from, to, audience } = form;
  const isNew = tag.history?.daysKnown === 0;
  const { options } = useAudienceOptions([audience ?? null]);
  const query = useQuery(
    useTRPC().movement.measure.queryOptions(
      { tag: tag.key, from: from ?? usualPastDay(tag), to, audience },
      { enabled: !isNew, trpc: { abortOnUnmount: true } },
    ),
  );
  return (
    <>
      <Card className={shared.screenOnly}>
        <SimpleGrid cols={{ base: 1, sm: 2, lg: 4 }}>
          <Select
            size="xs"
            label={t("tag")}
            searchable
            allowDeselect={false}
            data={tags.map(({ key, name }) => ({ value: key, label: name }))}
            value={tag.key}
            onChange={(key) => change(startOf(tags.find((own) => own.key === key) ?? tag))}
          />
          <DayField
            label={t("from")}
            description={t("fromHint", { day: format.date(tag.history?.from ?? "") })}
            value={from}
            onChange={(day) => change({ from: day })}
          />
          <DayField
            label={t("to")}
            description={t("toHint")}
            value={to}
            onChange={(day) => change({ to: day })}
          />
          <Select
            size="xs"
            label={t("audience")}
            placeholder={t("everyone")}
            searchable
            clearable
            clearButtonProps={{ "aria-label": t("clearAudience") }}
            data={options}
            value={audience ?? null}
            onChange={(id) => change({ audience: id ?? undefined })}
          />
        </SimpleGrid>
        <Checkbox
          mt="sm"
          size="xs"
          label={t("showStayers")}
          checked={showsStayers}
          onChange={({ target }) => setShowsStayers(target.checked)}
        />
      </Card>
      {isNew ? (
        <EmptyState title={t("new")} description={t("newNote")} />
      ) : (
        <QueryState query={query} loading={<LoadingState rows={1} height={380} />}>
          {(movement) => <Flows tag={tag} movement={movement} showsStayers={showsStayers} />}
        </QueryState>
      )}
    </>
  );
}

export function MovementPage(): ReactNode {
  const t = useTranslations("movement");
  const query = useQuery(useTRPC().tags.list.queryOptions());
  return (
    <Sheet tab="reports.movement" title={t("title")} description={t("description")}>
      <QueryState query={query}>
        {({ tags }) => {
          const [first, ...others] = tags.filter(
            (tag) => tag.history && tag.dimensions.length === 0,
          );
          return first ? (
            <MovementOfTags tags={[first, ...others]} />
          ) : (
            <EmptyState icon={<IconChartSankey />} title={t("empty")} description={t("emptyNote")}>
              <Button component={Link} href="/tags" variant="default">
                {t("toTags")}
              </Button>
            </EmptyState>
          );
        }}
      </QueryState>
    </Sheet>
  );
}
