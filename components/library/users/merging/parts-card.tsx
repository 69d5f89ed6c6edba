import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { UserPart } from "@/server/shared/users";
import { Pager, usePaging } from "../../../ui/paging";
import { Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { Hint } from "../../../ui/text";
import { useTRPCClient } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { IfCan } from "../../../ui/visitor";
import { SharedValue } from "../../identity/names";
import { SeparateDialog } from "../../identity/separate-dialog";
import { shortId } from "./origins";

const PAGE_SIZE = 10;

function Joins({ joins }: Pick<UserPart, "joins">): ReactNode {
  const t = useTranslations("users.parts");
  const format = useFormat();
  if (joins.length === 0) return "–";
  return (
    <Stack gap={6}>
      {joins.map(({ mergeId, at, into, type, value }) => (
        <div key={`${mergeId}:${into}`}>
          {type && value ? <SharedValue type={type} value={value} /> : t("byPair")}
          <Hint>{t("joined", { id: shortId(into), when: format.dateTime(at) })}</Hint>
        </div>
      ))}
    </Stack>
  );
}

/** The IDs that a merged user is made of. */
export function PartsCard({ parts }: { parts: UserPart[] }): ReactNode {
  const t = useTranslations("users.parts");
  const tIdentity = useTranslations("identity");
  const client = useTRPCClient();
  const paging = usePaging(PAGE_SIZE);
  const { offset, limit } = paging.range;
  const [splitting, setSplitting] = useState<string>();
  const name = ({ id }: UserPart): ReactNode => (
    <Group gap="xs" wrap="nowrap">
      <Text size="sm" fw={500} title={id} lineClamp={3}>
        {id}
      </Text>
      {id === parts[0]?.id && <Badge flex="none">{t("survivor")}</Badge>}
    </Group>
  );
  const split = ({ id }: UserPart): ReactNode => (
    <IfCan scope="users:merge">
      <Button size="xs" variant="default" onClick={() => setSplitting(id)}>
        {t("split")}
      </Button>
    </IfCan>
  );
  return (
    <Section title={t("title", { count: parts.length })} description={t("description")}>
      <Rows
        fixed
        rows={parts.slice(offset, offset + limit)}
        keyOf={({ id }) => id}
        columns={[
          { heading: t("id"), cell: name },
          { heading: t("joinedBy"), cell: ({ joins }) => <Joins joins={joins} /> },
          { heading: tIdentity("actions"), kind: "actions", width: 120, cell: split },
        ]}
      />
      <Pager paging={paging} total={parts.length} />
      {splitting !== undefined && (
        <SeparateDialog
          title={t("splitTitle", { id: shortId(splitting) })}
          confirmLabel={t("split")}
          start={() => client.identity.split.mutate({ id: splitting })}
          onClose={() => setSplitting(undefined)}
        >
          {t("splitText")} {tIdentity("separation")}
        </SeparateDialog>
      )}
    </Section>
  );
}
