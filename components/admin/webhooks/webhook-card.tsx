import { Badge, Box, Button, Card, Group, Text, Title } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRefresh } from "@/components/ui/use-refresh";
import type { Webhook } from "@/server/shared/webhooks";
import { CopyField } from "../../ui/copy-field";
import { DeleteButton } from "../../ui/delete-button";
import { Rows } from "../../ui/rows";
import { ErrorState } from "../../ui/states";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useEventName } from "./use-event-name";

const STATE_COLORS = { pending: "yellow", accepted: "teal", abandoned: "red" };

function Calls({ calls }: Pick<Webhook, "calls">): ReactNode {
  const t = useTranslations("webhooks.calls");
  const format = useFormat();
  const eventName = useEventName();
  return (
    <Rows
      rows={calls}
      keyOf={({ id }) => id}
      empty={t("empty")}
      columns={[
        { heading: t("when"), cell: ({ createdAt }) => format.dateTime(createdAt) },
        { heading: t("event"), cell: ({ type }) => eventName(type) },
        {
          heading: t("state"),
          cell: ({ state, dueAt }) => (
            <Group gap={8}>
              <Badge color={STATE_COLORS[state]}>{t(state)}</Badge>
              {state === "pending" && dueAt && t("due", { when: format.relative(dueAt) })}
            </Group>
          ),
        },
        { heading: t("outcome"), cell: ({ outcome }) => outcome ?? "–" },
        { heading: t("attempts"), kind: "number", cell: ({ attempts }) => attempts },
      ]}
    />
  );
}

export function WebhookCard({ webhook }: { webhook: Webhook }): ReactNode {
  const t = useTranslations("webhooks");
  const client = useTRPCClient();
  const eventName = useEventName();
  const refresh = useRefresh("webhooks");
  const test = useMutation(useTRPC().webhooks.test.mutationOptions({ onSuccess: refresh }));
  const { id, url, events, secret, calls } = webhook;
  return (
    <Card component="article" p="lg" style={{ gap: 14 }}>
      <Group align="flex-start" wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Title order={3} style={{ overflowWrap: "anywhere" }}>
            {url}
          </Title>
          <Group gap={4} mt={6}>
            {events.map((event) => (
              <Badge key={event} color="gray">
                {eventName(event)}
              </Badge>
            ))}
          </Group>
        </Box>
        <Button
          size="xs"
          variant="default"
          leftSection={<IconSend size={15} />}
          loading={test.isPending}
          onClick={() => test.mutate({ id })}
        >
          {t("test")}
        </Button>
        <DeleteButton
          label={t("delete")}
          title={t("deleteTitle")}
          warning={t("deleteWarning")}
          remove={() => client.webhooks.delete.mutate({ id }).then(refresh)}
        />
      </Group>
      {secret ? (
        <CopyField label={t("secret")} value={secret} secret />
      ) : (
        <Text size="sm" c="red">
          {t("secretLost")}
        </Text>
      )}
      {test.error && <ErrorState error={test.error} />}
      <Calls calls={calls} />
    </Card>
  );
}
