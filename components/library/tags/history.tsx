import { Anchor, NumberInput, Switch, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { HISTORY_LIMITS } from "@/server/shared/history";
import type { ListedTag } from "@/server/shared/tags";
import { usualPastDay } from "../../fields/tags/as-of-field";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { FormDialog } from "../../ui/form-dialog";
import { Link } from "../../ui/link";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";

const USUAL_DAYS = 365;

export function HistoryFacts({ tag }: { tag: ListedTag }): ReactNode {
  const t = useTranslations("tags.history");
  const format = useFormat();
  if (!tag.history) return null;
  const query = JSON.stringify({ tag: tag.key, from: usualPastDay(tag) });
  return (
    <Hint>
      {t("facts", { days: tag.history.days, from: format.date(tag.history.from) })}{" "}
      {tag.dimensions.length === 0 && (
        <IfCan scope="reports:read">
          <Anchor
            component={Link}
            href={`/reports/movement?${new URLSearchParams({ query })}`}
            underline="always"
            inherit
          >
            {t("movement")}
          </Anchor>
        </IfCan>
      )}
    </Hint>
  );
}

export function HistoryDialog({ tag, onClose }: { tag: ListedTag; onClose(): void }): ReactNode {
  const t = useTranslations("tags.history");
  const client = useTRPCClient();
  const refresh = useTagChange(onClose);
  const [isKept, setKept] = useState(true);
  const [typed, setTyped] = useState<string | number>(tag.history?.days ?? USUAL_DAYS);
  const days = isKept ? Number(typed) : null;
  const isLoss = tag.history && (days ?? 0) < tag.history.days;
  return (
    <FormDialog
      title={t("title", { name: tag.name })}
      submitLabel={t("save")}
      disabled={days === 0}
      onSubmit={() =>
        client.tags.keepHistory.mutate({ key: tag.key, days }).then(refresh.onSuccess)
      }
      onClose={onClose}
    >
      <Hint size="sm">{t(tag.derived ? "derivedHint" : "hint")}</Hint>
      {tag.history && (
        <Switch
          label={t("keep")}
          checked={isKept}
          onChange={({ target }) => setKept(target.checked)}
        />
      )}
      {isKept && (
        <NumberInput
          label={t("days")}
          description={t("daysHint", { most: HISTORY_LIMITS.days })}
          min={1}
          max={HISTORY_LIMITS.days}
          allowDecimal={false}
          allowNegative={false}
          value={typed}
          onChange={setTyped}
        />
      )}
      {isLoss && (
        <Text size="sm" fw={600}>
          {t(isKept ? "losesSome" : "losesAll")}
        </Text>
      )}
    </FormDialog>
  );
}
