import { Alert, Button, EmptyState as Frame, Skeleton, Stack, Text } from "@mantine/core";
import { IconAlertCircle, IconAlertTriangle } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Notice } from "@/server/shared/notices";
import { DocumentTitle } from "./page";
import { useNotice } from "./use-notice";

interface EmptyStateProps {
  icon?: ReactNode;
  title: string;
  description?: ReactNode;
  /** For a state that is the whole page, whose title is then the page's heading and the document's. */
  wholePage?: boolean;
  /** Buttons that lead out of the empty state. */
  children?: ReactNode;
}

export function EmptyState({
  icon,
  title,
  description,
  wholePage,
  children,
}: EmptyStateProps): ReactNode {
  return (
    <Frame variant="light" size="sm" py={48} px="md" maw={480} mx="auto" icon={icon}>
      {wholePage && <DocumentTitle title={title} />}
      <Frame.Title order={wholePage ? 1 : undefined}>{title}</Frame.Title>
      {description && <Frame.Description>{description}</Frame.Description>}
      {children && <Frame.Actions>{children}</Frame.Actions>}
    </Frame>
  );
}

export function LoadingState({
  rows = 4,
  height = 36,
}: {
  rows?: number;
  height?: number;
}): ReactNode {
  const t = useTranslations("ui");
  return (
    <Stack gap="xs" role="status" aria-label={t("loading")}>
      {Array.from({ length: rows }, (_, row) => row).map((row) => (
        <Skeleton key={row} height={height} />
      ))}
    </Stack>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?(): void }): ReactNode {
  const t = useTranslations("ui");
  const { errorText } = useNotice();
  return (
    <Alert color="red" icon={<IconAlertCircle />}>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {errorText(error)}
      </Text>
      {onRetry && (
        <Button variant="default" size="xs" mt="xs" onClick={() => onRetry()}>
          {t("retry")}
        </Button>
      )}
    </Alert>
  );
}

export function Warnings({ notices }: { notices: readonly Notice[] }): ReactNode {
  const { text } = useNotice();
  if (notices.length === 0) {
    return null;
  }
  return (
    <Alert color="yellow" icon={<IconAlertTriangle />} role="status">
      {[...new Set(notices.map(text))].map((line) => (
        <Text key={line} size="sm" style={{ overflowWrap: "anywhere" }}>
          {line}
        </Text>
      ))}
    </Alert>
  );
}

interface QueryStateProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  loading?: ReactNode;
  children(data: Data): ReactNode;
}

/** A query's data, or its loading or error state. */
export function QueryState<Data>({ query, loading, children }: QueryStateProps<Data>): ReactNode {
  if (query.error) {
    return <ErrorState error={query.error} onRetry={query.refetch} />;
  }
  if (query.data === undefined) {
    return loading ?? <LoadingState />;
  }
  return children(query.data);
}
