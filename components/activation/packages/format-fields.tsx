import {
  Alert,
  Input,
  MultiSelect,
  NativeSelect,
  SegmentedControl,
  SimpleGrid,
} from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { PlatformInfo } from "@/server/shared/destinations";
import { HASH_NAMES } from "@/server/shared/identifiers";
import { MOST_COLUMNS } from "@/server/shared/packages";
import type { Hashing, PresetInfo } from "@/server/shared/presets";
import { Disclosure } from "../../ui/disclosure";
import { ErrorState, LoadingState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useIdentifierTypes, useIdTypeName } from "../../ui/use-identifier-types";
import { useCan } from "../../ui/visitor";
import { OptionFields } from "../presets/option-fields";
import { departures, namesOf } from "../presets/options";
import { usePresets } from "../presets/use-presets";
import { BLANK_FORMAT, type FormatDraft, type FormatPlan, planFormat } from "./format-draft";
import { MoreIdsField } from "./more-ids-field";

interface FormatForm {
  draft: FormatDraft;
  /** Unset until the presets and the identifier types have loaded. */
  plan: FormatPlan | undefined;
  /** Those on offer. */
  presets: PresetInfo[];
  error: unknown;
  change(change: Partial<FormatDraft>): void;
  reset(): void;
}

/** With a `platform`, the form starts from its defaults and offers only what it takes. */
export function useFormatForm(platform?: PlatformInfo): FormatForm {
  const [changes, setChanges] = useState<Partial<FormatDraft>>({});
  const draft = {
    ...BLANK_FORMAT,
    preset: platform?.presets[0] ?? BLANK_FORMAT.preset,
    idType: platform?.idType,
    ...changes,
  };
  const presets = usePresets();
  const types = useIdentifierTypes();
  const mayExportRaw = useCan()("identifiers:export");
  const preset = presets.data?.find(({ key }) => key === draft.preset);
  return {
    draft,
    plan:
      preset &&
      types.data &&
      planFormat(draft, preset, types.data.types, mayExportRaw, platform?.isKeyed),
    presets: presets.data?.filter(({ key }) => platform?.presets.includes(key) ?? true) ?? [],
    error: presets.error ?? types.error,
    change: (change) => setChanges({ ...changes, ...change }),
    reset: () => setChanges({}),
  };
}

function ColumnsField({ draft, change }: FormatForm): ReactNode {
  const t = useTranslations("packages.format");
  const tags = useQuery(useTRPC().tags.list.queryOptions()).data?.tags ?? [];
  const mayRead = useCan()("users:read");
  return (
    <MultiSelect
      label={t("columns")}
      description={t(mayRead ? "columnsHint" : "columnsForbidden")}
      inputWrapperOrder={["label", "input", "description"]}
      disabled={!mayRead}
      searchable
      maxValues={MOST_COLUMNS}
      data={tags
        .filter(({ dimensions }) => dimensions.length === 0)
        .map(({ key, name }) => ({ value: key, label: name }))}
      value={draft.columns}
      onChange={(columns) => change({ columns })}
    />
  );
}

function HashField({
  plan,
  change,
}: {
  plan: FormatPlan;
  change: FormatForm["change"];
}): ReactNode {
  const t = useTranslations("packages");
  const { preset, idType, hashes, hash } = plan;
  const type = useIdentifierTypes().data?.types.find(({ key }) => key === idType);
  const label = hashes.find((each) => each.hash === hash)?.label;
  const hints = [
    label && t("format.label", { platform: preset.name, label }),
    hashes.some(({ allowed }) => !allowed) && t("format.rawForbidden"),
    type?.hashes.length &&
      t("format.cameHashed", { hashes: type.hashes.map((each) => HASH_NAMES[each]).join(", ") }),
  ];
  return (
    <Input.Wrapper
      label={t("form")}
      labelElement="div"
      description={hints.filter(Boolean).join(" ")}
      inputWrapperOrder={["label", "input", "description"]}
    >
      <SegmentedControl<Hashing>
        // The control positions its indicator only once, so it is mounted again when its choices
        // change.
        key={`${preset.key} ${idType}`}
        display="flex"
        mb={5}
        aria-label={t("form")}
        value={hash}
        onChange={(chosen) => change({ hash: chosen })}
        data={hashes.map((each) => ({
          value: each.hash,
          label: t(`forms.${each.hash}`),
          disabled: !each.allowed,
        }))}
      />
    </Input.Wrapper>
  );
}

/** The choice of platform, followed by only the fields that this platform supports. */
export function FormatFields({ form }: { form: FormatForm }): ReactNode {
  const t = useTranslations("packages");
  const nameOf = useIdTypeName();
  const { draft, plan, presets, error, change } = form;
  if (error) return <ErrorState error={error} />;
  if (!plan) return <LoadingState rows={2} height={60} />;

  const { preset, idTypes, idType } = plan;
  return (
    <>
      <SimpleGrid cols={2}>
        <NativeSelect
          label={t("format.preset")}
          data={(["files", "platforms"] as const)
            .map((group) => ({
              group: t(`format.${group}`),
              items: presets
                .filter(({ types }) => (types === null) === (group === "files"))
                .map(({ key, name }) => ({ value: key, label: name })),
            }))
            .filter(({ items }) => items.length > 0)}
          value={preset.key}
          onChange={(event) =>
            change({
              preset: event.target.value,
              hash: undefined,
              // Each type takes the new preset's usual hashing.
              moreIds: draft.moreIds.map((id) => ({ idType: id.idType })),
              options: {},
            })
          }
        />
        <NativeSelect
          label={t("idType")}
          data={[
            ...(idType ? [] : [{ value: "", label: "–" }]),
            ...idTypes.map(({ key, loaded }) => ({
              value: key,
              label: loaded ? nameOf(key) : t("notImported", { name: nameOf(key) }),
              disabled: !loaded,
            })),
          ]}
          value={idType ?? ""}
          onChange={(event) => change({ idType: event.target.value, hash: undefined, options: {} })}
        />
      </SimpleGrid>
      {idType ? (
        <HashField plan={plan} change={change} />
      ) : (
        <Alert color="yellow" icon={<IconAlertTriangle />}>
          {t("format.noType", {
            platform: preset.name,
            types: idTypes.map(({ key }) => nameOf(key)).join(", "),
          })}
        </Alert>
      )}
      <MoreIdsField plan={plan} onChange={(moreIds) => change({ moreIds })} />
      {plan.takesColumns && <ColumnsField {...form} />}
      {plan.needsUserFirst && <Hint>{t("format.userFirst")}</Hint>}
      {preset.needsConsent && <Hint>{t("format.needsConsent", { platform: preset.name })}</Hint>}
      {idType && namesOf(preset.defaults).length > 0 && (
        <Disclosure label={t("format.options")}>
          <OptionFields
            columns={2}
            preset={preset}
            idTypes={[idType, ...plan.moreIds.map((id) => id.idType)]}
            value={{ ...preset.options, ...draft.options }}
            onChange={(options) => change({ options: departures(options, preset.options) })}
          />
        </Disclosure>
      )}
    </>
  );
}
