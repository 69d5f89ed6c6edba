import { Card, Group, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import { DocumentTitle } from "../../ui/page";
import { Brand } from "../brand";
import { Preferences } from "../preferences";

interface AuthFrameProps {
  title: string;
  description?: string;
  children: ReactNode;
}

export function AuthFrame({ title, description, children }: AuthFrameProps): ReactNode {
  return (
    <Stack component="main" maw={432} mx="auto" px="md" pt="14vh" pb="xl">
      <DocumentTitle title={title} />
      <Group justify="space-between">
        <Brand />
        <Group gap={4}>
          <Preferences />
        </Group>
      </Group>
      <Card p="xl">
        <Title order={1}>{title}</Title>
        {description && (
          <Hint size="sm" mt={4}>
            {description}
          </Hint>
        )}
        <Stack mt="lg">{children}</Stack>
      </Card>
    </Stack>
  );
}
