import { Box, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function DocumentTitle({ title }: { title: string }): ReactNode {
  return <title>{`${title} · Corral`}</title>;
}

interface PageHeaderProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
}

function PageHeader({ title, description, actions }: PageHeaderProps): ReactNode {
  return (
    <Group justify="space-between" align="flex-end">
      <DocumentTitle title={title} />
      <Box miw={0} flex={1}>
        <Title order={1}>{title}</Title>
        {description && (
          <Text c="dimmed" size="sm" mt={2} component="div">
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

/** The frame of an ordinary page: its header, then its sections in a centred column. */
export function Page({
  children,
  width = 1280,
  ...header
}: PageHeaderProps & { children: ReactNode; width?: number }): ReactNode {
  return (
    <Stack maw={width} mx="auto" px="xl" pt="xl" pb={64} gap="lg">
      <PageHeader {...header} />
      {children}
    </Stack>
  );
}
