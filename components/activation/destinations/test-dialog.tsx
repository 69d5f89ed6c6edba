import { Alert, Button, Group, Loader, Stack, Text } from "@mantine/core";
import { IconCircleCheck, IconKey } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import type { Destination } from "@/server/shared/destinations";
import { CopyField } from "../../ui/copy-field";
import { Dialog } from "../../ui/dialog";
import { ErrorState } from "../../ui/states";
import { useTRPCClient } from "../../ui/trpc";

interface TestDialogProps {
  destination: Destination;
  /** The secrets that Corral has just made. The test waits until the receiver has been given them. */
  generated: { label: string; value: string }[];
  onEdit(): void;
  onClose(): void;
}

export function TestDialog(props: TestDialogProps): ReactNode {
  const t = useTranslations("destinations.test");
  const client = useTRPCClient();
  const { destination, generated, onEdit, onClose } = props;
  const { id, name } = destination;
  // The key is this dialog's own, so that no earlier result is shown and nothing else repeats the test.
  const test = useQuery({
    queryKey: ["connection test", useId()],
    queryFn: () => client.destinations.check.mutate({ destination: id }),
    enabled: generated.length === 0,
    staleTime: Infinity,
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });
  const problem = test.error ?? test.data?.problem;
  const works = test.isSuccess && !problem && !test.isFetching;
  return (
    <Dialog size={600} title={t("title", { name })} onClose={onClose} closeOnClickOutside={false}>
      <Stack>
        {generated.length > 0 && (
          <Alert color="yellow" icon={<IconKey />} title={t("generatedTitle")} role="status">
            <Stack gap="xs">
              <Text size="sm">{t("generatedHint")}</Text>
              {generated.map(({ label, value }) => (
                <CopyField key={label} label={label} value={value} />
              ))}
            </Stack>
          </Alert>
        )}
        {test.isFetching && (
          <Group gap="sm" py="md" role="status">
            <Loader size="xs" />
            <Text size="sm">{t("running")}</Text>
          </Group>
        )}
        {works && (
          <Alert color="teal" icon={<IconCircleCheck />} title={t("works")} role="status">
            {t("next")}
          </Alert>
        )}
        {problem && !test.isFetching && (
          <>
            <Text size="sm">{t("failed")}</Text>
            <ErrorState error={problem} />
          </>
        )}
        <Group gap="xs">
          <Button variant="default" mr="auto" onClick={onEdit}>
            {t("edit")}
          </Button>
          <Button
            variant={works ? "default" : "filled"}
            disabled={test.isFetching}
            onClick={() => test.refetch()}
          >
            {t(test.isFetched ? "again" : "start")}
          </Button>
          <Button variant={works ? "filled" : "default"} onClick={onClose}>
            {t("done")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
