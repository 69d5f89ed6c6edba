"use client";

import { Button, Card, Group, NativeSelect, TextInput } from "@mantine/core";
import { IconSearch, IconUserSearch } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { LONGEST_ID, type UserSearch } from "@/server/shared/users";
import { Form } from "../../ui/form";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPCClient } from "../../ui/trpc";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { Matches } from "./matches";
import { Profile } from "./profile";

export function UsersPage(): ReactNode {
  const t = useTranslations("users");
  const client = useTRPCClient();
  const [id, setId] = useSearchParameter("id");
  // What was typed may be an identifier, so it stays out of the address and the browser's history.
  const [text, setText] = useState("");
  const [type, setType] = useState("");
  const types = useIdentifierTypes().data?.types ?? [];
  const search = useMutation({
    mutationFn: (input: UserSearch) => client.users.search.query(input),
    gcTime: 0,
  });

  function find(input: UserSearch): void {
    setId(null);
    search.mutate(input, {
      onSuccess: ({ users }) => setId(users.length === 1 ? (users[0]?.id ?? null) : null),
    });
  }

  function clear(): void {
    setId(null);
    setText("");
    search.reset();
  }

  const asked = search.variables;
  const stoppedEarly =
    asked &&
    !asked.type &&
    search.data?.searched.length === 1 &&
    types.some(({ loaded }) => loaded);

  return (
    <TabFrame tab="users.lookUp" title={t("title")} description={t("description")}>
      <Form onSubmit={() => find({ text, type: type || undefined })}>
        <Group gap="xs" wrap="nowrap">
          <TextInput
            flex={1}
            aria-label={t("search.text")}
            placeholder={t("search.placeholder")}
            leftSection={<IconSearch size={16} />}
            autoComplete="off"
            spellCheck={false}
            autoFocus={id === null}
            maxLength={LONGEST_ID}
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <NativeSelect
            aria-label={t("search.type")}
            data={[
              { value: "", label: t("search.anyType") },
              { value: "user", label: t("userId") },
              ...types.flatMap(({ key, name, loaded }) =>
                loaded ? { value: key, label: name } : [],
              ),
            ]}
            value={type}
            onChange={(event) => setType(event.target.value)}
          />
          <Button type="submit" disabled={text.trim() === ""} loading={search.isPending}>
            {t("search.submit")}
          </Button>
        </Group>
      </Form>
      {search.isPending && <LoadingState rows={2} />}
      {search.error && <ErrorState error={search.error} onRetry={() => asked && find(asked)} />}
      {search.data && (
        <Matches
          found={search.data}
          chosen={id}
          onChoose={setId}
          onWiden={stoppedEarly ? () => find({ ...asked, type: "all" }) : undefined}
        />
      )}
      {id && <Profile key={id} id={id} typed={asked?.text.trim()} onErased={clear} />}
      {!id && search.isIdle && (
        <Card>
          <EmptyState
            icon={<IconUserSearch />}
            title={t("start.title")}
            description={t("start.description")}
          />
        </Card>
      )}
    </TabFrame>
  );
}
