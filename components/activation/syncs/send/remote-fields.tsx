import { Select, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "../../../ui/choice-field";
import { LoadingState, QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useWords } from "../../destinations/use-platforms";
import type { Target } from "./use-target";

interface RemoteSelectProps {
  destination: string;
  label: string;
  value: string | null;
  onChange(id: string | null): void;
}

/** Listing counts against a platform's rate limit, so it happens only once this is drawn. */
function RemoteSelect({ destination, ...select }: RemoteSelectProps): ReactNode {
  const t = useTranslations("syncs.remote");
  const query = useQuery(
    useTRPC().destinations.remotes.queryOptions(
      { destination },
      { staleTime: 60_000, refetchOnWindowFocus: false, retry: false },
    ),
  );
  return (
    <QueryState query={query} loading={<LoadingState rows={1} height={80} />}>
      {({ remotes }) => (
        <Select
          {...select}
          description={t("existingHint")}
          inputWrapperOrder={["label", "input", "description"]}
          searchable
          placeholder={t("choose")}
          nothingFoundMessage={t("noneFound")}
          data={remotes.map(({ id, name }) => ({
            value: id,
            label: id === name ? name : `${name} (${id})`,
          }))}
        />
      )}
    </QueryState>
  );
}

interface RemoteFieldsProps {
  target: Target;
  /** The name that the server gives if none is typed. */
  defaultName: string | undefined;
}

/** The audience, list, table or pattern of file names at the chosen destination. */
export function RemoteFields({ target, defaultName }: RemoteFieldsProps): ReactNode {
  const t = useTranslations("syncs.remote");
  const words = useWords();
  const { chosen, remote, changeRemote } = target;
  if (!chosen) return null;
  const { destination, platform } = chosen;
  const label = words(platform.remoteLabel);
  const contents = remote.sendsChanges ? "changes" : "package";
  return (
    <>
      {platform.hasRemotes && (
        <ChoiceField
          label={t("kind")}
          options={["new", "existing"]}
          nameOf={(kind) => t(`kinds.${kind}`)}
          value={remote.kind}
          onChange={(kind) => changeRemote({ kind })}
        />
      )}
      {platform.sends === "files" && (
        <ChoiceField
          label={t("contents")}
          options={["package", "changes"]}
          nameOf={(each) => t(`sends.${each}`)}
          value={contents}
          onChange={(each) => changeRemote({ sendsChanges: each === "changes" })}
        />
      )}
      {remote.kind === "existing" ? (
        <RemoteSelect
          destination={destination.id}
          label={label}
          value={remote.id}
          onChange={(id) => changeRemote({ id })}
        />
      ) : (
        <TextInput
          label={label}
          description={t(platform.sends === "files" ? `patternHints.${contents}` : "nameHint")}
          inputWrapperOrder={["label", "input", "description"]}
          placeholder={defaultName}
          maxLength={200}
          autoComplete="off"
          value={remote.name}
          onChange={(event) => changeRemote({ name: event.target.value })}
        />
      )}
    </>
  );
}
