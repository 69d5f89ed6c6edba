"use client";

import { Button, Group, TextInput } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { LONGEST_ID } from "@/server/shared/users";
import { useUserExport } from "../../library/users/requests/use-user-export";
import { Form } from "../../ui/form";
import { Page } from "../../ui/page";
import { Section } from "../../ui/section";
import { ErrorState } from "../../ui/states";
import { TextLink } from "../../ui/text";
import { ConsentCard } from "./consent-card";
import { ErasureCard } from "./erasure-card";
import { SuppressionCard } from "./suppression-card";

function ExportCard(): ReactNode {
  const t = useTranslations("privacy.export");
  const tUsers = useTranslations("users");
  const [id, setId] = useState("");
  const exporting = useUserExport();
  return (
    <Section
      title={t("title")}
      description={t.rich("description", {
        link: (text) => <TextLink href="/users">{text}</TextLink>,
      })}
    >
      <Form onSubmit={() => exporting.mutate(id.trim())}>
        <Group gap="xs">
          <TextInput
            w={360}
            aria-label={t("id")}
            placeholder={t("id")}
            autoComplete="off"
            maxLength={LONGEST_ID}
            value={id}
            onChange={(event) => setId(event.target.value)}
          />
          <Button
            type="submit"
            variant="default"
            leftSection={<IconDownload size={16} />}
            disabled={!id.trim()}
            loading={exporting.isPending}
          >
            {tUsers("exportData")}
          </Button>
        </Group>
      </Form>
      {exporting.error && <ErrorState error={exporting.error} />}
    </Section>
  );
}

export function PrivacyPage(): ReactNode {
  const t = useTranslations("privacy");
  return (
    <Page title={t("title")} description={t("description")}>
      <SuppressionCard />
      <ErasureCard />
      <ExportCard />
      <ConsentCard />
    </Page>
  );
}
