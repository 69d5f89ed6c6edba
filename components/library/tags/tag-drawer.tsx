import {
  Badge,
  Box,
  Button,
  Code,
  Divider,
  Group,
  SimpleGrid,
  Stack,
  Text,
  Title,
} from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import {
  type ListedTag,
  METRIC_SOURCE,
  RFM_SOURCE,
  type TagDefinition,
} from "@/server/shared/tags";
import { RuleInWords } from "../../fields/rules/rule-changes";
import { BehaviourDialog } from "../../ingest/behaviours/behaviour-dialog";
import { BehaviourFacts, useBehaviour } from "../../ingest/behaviours/behaviour-facts";
import { FormulaDialog } from "../../ingest/formulas/formula-dialog";
import { FormulaFacts, useFormula } from "../../ingest/formulas/formula-facts";
import { MetricTagFacts } from "../../ingest/recipes/metric-tag-facts";
import { addressOfGrid } from "../../ingest/rfm/rfm-dialog";
import { DetailsDrawer } from "../../ui/dialog";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { originOf, TagBadges } from "./badges";
import { DerivedDialog } from "./derived/derived-dialog";
import { DeleteDialog, InUseDialog, RetypeDialog } from "./dialogs";
import { Distribution } from "./distribution";
import { HistoryDialog, HistoryFacts } from "./history";
import { OrderDialog } from "./order-dialog";
import { TagForm } from "./tag-form";
import { Usage } from "./usage";
import { ValuesDialog } from "./values-dialog";

type Action = "edit" | "values" | "order" | "history" | "rules" | "retype" | "delete";

function TagFacts({ tag, onAct }: { tag: ListedTag; onAct(action: Action): void }): ReactNode {
  const t = useTranslations("tags");
  const tTagFields = useTranslations("tagFields");
  const format = useFormat();
  const button = { variant: "default", size: "xs" };
  const origin = originOf(tag);
  const isPlain = tag.dimensions.length === 0;
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Code>{tag.key}</Code>
        <Badge>{tTagFields(`kinds.${tag.multiple ? "multiple" : tag.kind}`)}</Badge>
        <TagBadges tag={tag} />
        {tag.category && <Badge color="gray">{tag.category}</Badge>}
      </Group>
      {tag.description && (
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {tag.description}
        </Text>
      )}
      <Hint>
        {t(origin ? `${origin}.source` : "source", {
          name: tag.source.name,
          time: format.dateTime(tag.loadedAt),
        })}
        {tag.owner && ` · ${t("ownedBy", { name: tag.owner.name })}`}
      </Hint>
      <HistoryFacts tag={tag} />
      <IfCan scope="tags:write">
        <Group gap="xs" mt={4}>
          <Button {...button} leftSection={<IconPencil size={14} />} onClick={() => onAct("edit")}>
            {t("edit.start")}
          </Button>
          {isPlain && (
            <Button {...button} onClick={() => onAct("values")}>
              {t(
                tag.kind === "choice" && !tag.derived
                  ? "editValues.start"
                  : "editValues.startLabels",
              )}
            </Button>
          )}
          {isPlain && tag.kind === "choice" && (
            <Button {...button} onClick={() => onAct("order")}>
              {t("order.start")}
            </Button>
          )}
          {origin && origin !== METRIC_SOURCE && (
            <Button {...button} onClick={() => onAct("rules")}>
              {t(`${origin}.edit`)}
            </Button>
          )}
          {!origin && !tag.multiple && isPlain && (
            <Button {...button} onClick={() => onAct("retype")}>
              {t("retype.start")}
            </Button>
          )}
          <Button {...button} onClick={() => onAct("history")}>
            {t("history.start")}
          </Button>
          <Button {...button} ml="auto" onClick={() => onAct("delete")}>
            {t("delete.start")}
          </Button>
        </Group>
      </IfCan>
    </Stack>
  );
}

function Rules({ definition }: { definition: TagDefinition }): ReactNode {
  const t = useTranslations("tags.derived");
  return (
    <Stack gap="xs">
      <Title order={3}>{t("rules")}</Title>
      <Hint>{t(definition.match)}</Hint>
      {definition.values.map(({ value, rule }) => (
        <Box key={value}>
          <Text size="sm" fw={600}>
            {value}
          </Text>
          <RuleInWords rule={rule} />
        </Box>
      ))}
    </Stack>
  );
}

interface TagDrawerProps {
  tag: ListedTag;
  everyone: number;
  onClose(): void;
}

export function TagDrawer({ tag, everyone, onClose }: TagDrawerProps): ReactNode {
  const t = useTranslations("tags");
  const format = useFormat();
  const [action, setAction] = useState<Action>();
  const query = useQuery(useTRPC().tags.get.queryOptions({ key: tag.key }));
  const details = query.data;
  const behaviour = useBehaviour(tag);
  const formula = useFormula(tag);
  const done = (): void => setAction(undefined);

  function dialog(): ReactNode {
    if (action === "values") return <ValuesDialog tag={tag} onClose={done} />;
    if (action === "history") return <HistoryDialog tag={tag} onClose={done} />;
    if (action === "order") return <OrderDialog tag={tag} onClose={done} />;
    if (action === "rules" && !tag.derived) {
      if (formula) return <FormulaDialog formula={formula} onSaved={done} onClose={done} />;
      return behaviour && <BehaviourDialog behaviour={behaviour} onSaved={done} onClose={done} />;
    }
    if (!details || !action || action === "edit") return null;
    if (action === "rules") return <DerivedDialog tag={details} onSaved={done} onClose={done} />;
    if (details.usedBy.length > 0) return <InUseDialog tag={details} onClose={done} />;
    if (action === "retype") return <RetypeDialog tag={details} onClose={done} />;
    return <DeleteDialog tag={details} onDeleted={onClose} onClose={done} />;
  }

  return (
    <DetailsDrawer
      size={560}
      title={tag.name}
      onClose={onClose}
      closeOnClickOutside={!action}
      closeOnEscape={!action}
    >
      <Stack gap="lg">
        {action === "edit" ? (
          <TagForm tag={tag} onDone={done} />
        ) : (
          <TagFacts tag={tag} onAct={setAction} />
        )}
        {behaviour && <BehaviourFacts behaviour={behaviour} />}
        {formula && <FormulaFacts formula={formula} />}
        {tag.source.type === METRIC_SOURCE && <MetricTagFacts tag={tag} />}
        {tag.source.type === RFM_SOURCE && (
          <Button variant="light" component={Link} href={addressOfGrid(tag.key)}>
            {t("rfmGrid")}
          </Button>
        )}
        <Divider />
        <SimpleGrid cols={3}>
          <Figure label={t("users")} value={tag.problem ? "–" : format.count(tag.users)} />
          <Figure
            label={t("coverage")}
            value={tag.problem ? "–" : format.share(tag.users, everyone)}
          />
          <Figure label={t("values")} value={format.count(tag.valueCount)} />
        </SimpleGrid>
        <Stack gap="sm">
          <Title order={3}>{t("usage.title")}</Title>
          <QueryState query={query}>{({ usedBy }) => <Usage usedBy={usedBy} />}</QueryState>
        </Stack>
        <Distribution tag={tag} />
        {details?.definition && <Rules definition={details.definition} />}
      </Stack>
      {dialog()}
    </DetailsDrawer>
  );
}
