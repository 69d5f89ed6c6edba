import { Button, Code, Group, NativeSelect, Stack, Table } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Formula } from "@/server/shared/formulas";
import { type TagKind, tagKindSchema } from "@/server/shared/tags";
import { ChangeError } from "../../fields/tags/change-error";
import { NamingFields, useNaming } from "../../fields/tags/naming";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { Dialog } from "../../ui/dialog";
import { Disclosure } from "../../ui/disclosure";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { FormulaInput } from "./formula-input";
import { Preview } from "./formula-preview";

const TYPING_PAUSE_MS = 500;

const EXAMPLES = {
  ratio: "returned / bought",
  halved: "spend['90d'] / spend['180d-90d'] <= 0.5",
  age: "age('year', birth_date, today())",
  days: "last_order - first_order",
  choice: "multiIf(spend >= 1000, 'High', spend >= 100, 'Middle', 'Low')",
  missing: "online + ifNull(in_store, 0)",
};

function Examples(): ReactNode {
  const t = useTranslations("formulas.examples");
  return (
    <Disclosure label={t("title")}>
      <Table verticalSpacing={4}>
        <Table.Tbody>
          {Object.entries(EXAMPLES).map(([name, expression]) => (
            <Table.Tr key={name}>
              <Table.Td>{t(name as keyof typeof EXAMPLES)}</Table.Td>
              <Table.Td>
                <Code>{expression}</Code>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Disclosure>
  );
}

interface FormulaDialogProps {
  /** Unset for a new tag. */
  formula?: Formula;
  onSaved(key: string): void;
  onClose(): void;
}

export function FormulaDialog({ formula, onSaved, onClose }: FormulaDialogProps): ReactNode {
  const t = useTranslations();
  const client = useTRPCClient();
  const naming = useNaming();
  const [expectedExpression] = useState(formula?.definition.expression);
  const [expression, setExpression] = useState(expectedExpression ?? "");
  const [kind, setKind] = useState<TagKind | undefined>(formula?.definition.kind);
  const [tried] = useDebouncedValue(expression, TYPING_PAUSE_MS);
  const isBlank = expression.trim() === "";
  const preview = useQuery(
    useTRPC().formulas.preview.queryOptions(
      { key: formula?.key, definition: { expression: tried, kind } },
      {
        enabled: tried.trim() !== "",
        retry: false,
        placeholderData: keepPreviousData,
        trpc: { abortOnUnmount: true },
      },
    ),
  );
  const isCurrent = tried === expression && !preview.isPlaceholderData;
  const key = formula?.key ?? naming.values.key;
  const save = useMutation({
    ...useTagChange(() => onSaved(key)),
    async mutationFn(confirm: boolean) {
      const definition = { expression, kind };
      if (formula)
        await client.formulas.update.mutate({ key, definition, expectedExpression, confirm });
      else await client.formulas.create.mutate({ ...naming.values, definition });
    },
  });
  const found = !kind && !isBlank && preview.data?.kind;

  return (
    <Dialog
      size={1040}
      centered={false}
      title={formula ? t("formulas.editTitle", { name: formula.name }) : t("formulas.new")}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={false}
    >
      <Stack>
        {!formula && <NamingFields naming={naming} example={t("formulas.nameHint")} />}
        <FormulaInput
          value={expression}
          ownKey={formula?.key}
          error={isCurrent && preview.error}
          onChange={(next) => {
            // A pending request for confirmation was about the old formula, so it is dropped.
            save.reset();
            setExpression(next);
          }}
        />
        <NativeSelect
          size="xs"
          w={300}
          label={t("formulas.kind")}
          data={[
            {
              value: "",
              label: found
                ? t("formulas.foundKind", { kind: t(`tagFields.kinds.${found}`) })
                : t("formulas.anyKind"),
            },
            ...tagKindSchema.options.map((value) => ({
              value,
              label: t(`tagFields.kinds.${value}`),
            })),
          ]}
          value={kind ?? ""}
          onChange={({ currentTarget }) => {
            save.reset();
            setKind(tagKindSchema.safeParse(currentTarget.value).data);
          }}
        />
        <Examples />
        {preview.data && !isBlank && <Preview preview={preview.data} isStale={!isCurrent} />}
        <ChangeError error={save.error} onConfirm={() => save.mutate(true)} />
        <Group gap="xs" justify="flex-end">
          <Button variant="default" onClick={onClose}>
            {t("ui.cancel")}
          </Button>
          <Button
            disabled={key === "" || isBlank}
            loading={save.isPending}
            onClick={() => save.mutate(false)}
          >
            {t("ui.save")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
