"use client";

import { Button, Checkbox, Code, Stack, TextInput } from "@mantine/core";
import { IconPlus, IconWebhook } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import { useRefresh } from "@/components/ui/use-refresh";
import { webhookEventSchema, webhookRequestSchema } from "@/server/shared/webhooks";
import { FormDialog } from "../../ui/form-dialog";
import { Section } from "../../ui/section";
import { EmptyState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { useEventName } from "./use-event-name";
import { WebhookCard } from "./webhook-card";

const POLL_MS = 10_000;

function AddDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("webhooks");
  const eventName = useEventName();
  const refresh = useRefresh("webhooks");
  const [url, setUrl] = useState("");
  const [events, setEvents] = useState<string[]>(webhookEventSchema.options);
  const request = webhookRequestSchema.safeParse({ url: url.trim(), events }).data;
  const client = useTRPCClient();
  return (
    <FormDialog
      title={t("new")}
      submitLabel={t("create")}
      disabled={!request}
      onSubmit={() => request && client.webhooks.create.mutate(request).then(refresh).then(onClose)}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label={t("url")}
        description={t("urlHint")}
        placeholder="https://example.com/hooks/corral"
        maxLength={2000}
        value={url}
        onChange={(event) => setUrl(event.target.value)}
      />
      <Checkbox.Group label={t("when")} value={events} onChange={setEvents}>
        <Stack gap="xs" mt={6}>
          {webhookEventSchema.options.map((event) => (
            <Checkbox
              key={event}
              value={event}
              label={
                <>
                  {eventName(event)} <Code>{event}</Code>
                </>
              }
            />
          ))}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}

export function WebhooksPage(): ReactNode {
  const t = useTranslations("webhooks");
  const [adding, setAdding] = useState(false);
  const query = useQuery(
    useTRPC().webhooks.list.queryOptions(undefined, { refetchInterval: POLL_MS }),
  );
  return (
    <TabFrame tab="settings.webhooks">
      <Section
        title={t("title")}
        description={t("description")}
        actions={
          <Button leftSection={<IconPlus size={16} />} onClick={() => setAdding(true)}>
            {t("new")}
          </Button>
        }
      >
        {query.data?.webhooks.length === 0 && (
          <EmptyState icon={<IconWebhook />} title={t("empty")} />
        )}
      </Section>
      <QueryState query={query}>
        {({ webhooks }) =>
          webhooks.map((webhook) => <WebhookCard key={webhook.id} webhook={webhook} />)
        }
      </QueryState>
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </TabFrame>
  );
}
