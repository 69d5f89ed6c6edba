"use client";

import {
  Autocomplete,
  Badge,
  Button,
  Code,
  Divider,
  Drawer,
  Group,
  SimpleGrid,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag } from "@/server/shared/tags";
import { Figure } from "../ui/figure";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { IfCan } from "../ui/visitor";
import { Distribution } from "./distribution";

function TagForm({
  tag,
  categories,
  onDone,
}: {
  tag: Tag;
  categories: string[];
  onDone(): void;
}): ReactNode {
  const t = useTranslations("tags.edit");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [name, setName] = useState(tag.name);
  const [category, setCategory] = useState(tag.category);
  const [description, setDescription] = useState(tag.description);
  const update = useMutation(
    trpc.tags.update.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries(trpc.tags.list.queryFilter()).then(onDone),
    }),
  );

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        update.mutate({ key: tag.key, name, category, description });
      }}
    >
      <Stack gap="sm">
        <TextInput
          label={t("name")}
          description={t("nameHint", { key: tag.key })}
          maxLength={200}
          autoFocus
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        <Autocomplete
          label={t("category")}
          description={t("categoryHint")}
          maxLength={200}
          data={categories}
          value={category}
          onChange={setCategory}
        />
        <Textarea
          label={t("description")}
          maxLength={2000}
          rows={3}
          value={description}
          onChange={({ currentTarget }) => setDescription(currentTarget.value)}
        />
        {update.error && <ErrorState error={update.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onDone}>
            {t("cancel")}
          </Button>
          <Button type="submit" disabled={!name.trim()} loading={update.isPending}>
            {t("save")}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

function TagFacts({ tag, onEdit }: { tag: Tag; onEdit(): void }): ReactNode {
  const t = useTranslations("tags");
  const format = useFormat();
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Code>{tag.key}</Code>
        <Badge>{t(`kinds.${tag.multiple ? "multiple" : tag.kind}`)}</Badge>
        {tag.category && <Badge color="gray">{tag.category}</Badge>}
        <IfCan scope="tags:write">
          <Button
            variant="default"
            size="xs"
            ml="auto"
            leftSection={<IconPencil size={14} />}
            onClick={onEdit}
          >
            {t("edit.start")}
          </Button>
        </IfCan>
      </Group>
      {tag.description && (
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {tag.description}
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {t("source", { name: tag.source.name, time: format.dateTime(tag.loadedAt) })}
      </Text>
    </Stack>
  );
}

interface TagDrawerProps {
  tag: Tag;
  everyone: number;
  categories: string[];
  onClose(): void;
}

export function TagDrawer({ tag, everyone, categories, onClose }: TagDrawerProps): ReactNode {
  const t = useTranslations("tags");
  const format = useFormat();
  const [editing, setEditing] = useState(false);
  return (
    <Drawer
      opened
      position="right"
      size={560}
      padding="lg"
      title={tag.name}
      onClose={onClose}
      closeOnClickOutside={!editing}
      closeButtonProps={{ "aria-label": t("close") }}
      overlayProps={{ backgroundOpacity: 0.25 }}
      styles={{ title: { fontSize: 18, fontWeight: 600, overflowWrap: "anywhere" } }}
    >
      <Stack gap="lg">
        {editing ? (
          <TagForm tag={tag} categories={categories} onDone={() => setEditing(false)} />
        ) : (
          <TagFacts tag={tag} onEdit={() => setEditing(true)} />
        )}
        <Divider />
        <SimpleGrid cols={3}>
          <Figure label={t("users")} value={format.count(tag.users)} />
          <Figure label={t("coverage")} value={format.share(tag.users, everyone)} />
          <Figure label={t("values")} value={format.count(tag.valueCount)} />
        </SimpleGrid>
        <Distribution tag={tag} />
      </Stack>
    </Drawer>
  );
}
