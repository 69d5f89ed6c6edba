import { Button } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Identity } from "@/server/shared/identity";
import { DeleteButton } from "../../ui/delete-button";
import type { Column } from "../../ui/rows";
import { Section } from "../../ui/section";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";
import { BlockDialog, DifferentDialog } from "./exception-dialogs";
import { SharedValue, UserLinks } from "./names";
import { PagedRows } from "./report-parts";

type Exception = Identity["blocked" | "different"][number];

interface ExceptionCardProps<Row> {
  kind: "blocked" | "different";
  rows: Row[];
  subject: Column<Row>;
  addDialog(props: { onClose(): void }): ReactNode;
  remove(input: { id: number }): Promise<unknown>;
}

function ExceptionCard<Row extends Exception>(props: ExceptionCardProps<Row>): ReactNode {
  const { kind, rows, subject, addDialog: AddDialog, remove } = props;
  const t = useTranslations("identity");
  const format = useFormat();
  const refresh = useRefresh("identity");
  const [isAdding, setAdding] = useState(false);
  const added = ({ createdAt, createdBy }: Row): ReactNode => (
    <>
      {format.dateTime(createdAt)}
      <Hint truncate>{createdBy}</Hint>
    </>
  );
  const removal = ({ id }: Row): ReactNode => (
    <IfCan scope="users:merge">
      <DeleteButton
        label={t(`${kind}.remove`)}
        title={t(`${kind}.removeTitle`)}
        warning={t(`${kind}.removeText`)}
        remove={() => remove({ id }).then(refresh)}
      />
    </IfCan>
  );
  return (
    <Section
      title={t(`${kind}.title`)}
      description={t(`${kind}.description`)}
      actions={
        <IfCan scope="users:merge">
          <Button
            variant="default"
            leftSection={<IconPlus size={16} />}
            onClick={() => setAdding(true)}
          >
            {t(`${kind}.add`)}
          </Button>
        </IfCan>
      }
    >
      <PagedRows
        rows={rows}
        empty={t(`${kind}.none`)}
        columns={[
          subject,
          { heading: t("note"), cell: ({ note }) => note || "–" },
          { heading: t("added"), width: 220, cell: added },
          { heading: t("actions"), kind: "actions", width: 170, cell: removal },
        ]}
      />
      {isAdding && <AddDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

export function ExceptionCards({ identity }: { identity: Identity }): ReactNode {
  const t = useTranslations("identity");
  const client = useTRPCClient();
  return (
    <>
      <ExceptionCard
        kind="blocked"
        rows={identity.blocked}
        subject={{
          heading: t("blocked.value"),
          cell: ({ type, hint }) => <SharedValue type={type} value={hint} />,
        }}
        addDialog={BlockDialog}
        remove={(input) => client.identity.unblock.mutate(input)}
      />
      <ExceptionCard
        kind="different"
        rows={identity.different}
        subject={{ heading: t("report.ids"), cell: ({ ids }) => <UserLinks ids={ids} /> }}
        addDialog={DifferentDialog}
        remove={(input) => client.identity.unmarkDifferent.mutate(input)}
      />
    </>
  );
}
