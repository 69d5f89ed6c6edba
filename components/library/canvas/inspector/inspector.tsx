import { Anchor, Button, Group, NumberInput, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconCopy, IconEye, IconEyeOff, IconTrash } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  type GraphNode,
  isComparing,
  isCondition,
  isOperator,
  OPERATOR_TYPES,
  type OperatorContent,
  type OperatorType,
  RESULT_ID,
} from "@/server/shared/graph/drawing";
import type { Condition } from "@/server/shared/rule";
import { EventCondition } from "../../../fields/events/event-condition";
import { useLibrary } from "../../../fields/library";
import { IdentifierPicker } from "../../../fields/rules/identifier-picker";
import { useDescribe } from "../../../fields/rules/use-describe";
import { Hint } from "../../../ui/text";
import { Tool } from "../../../ui/tool";
import { useNotice } from "../../../ui/use-notice";
import { duplicate } from "../graph/clipboard";
import { operatorContent, remove, setContent, switchOperator, toggleOff } from "../graph/edits";
import { group, requireValue } from "../graph/place";
import { NodeIcon, OperatorIcon } from "../parts/node-icon";
import { Note, Section } from "../parts/section";
import { useActions, useStatus } from "../state/editor-state";
import { focusCanvas } from "../state/focus";
import { ComparingFields } from "./comparing-fields";
import { Inputs, Outputs } from "./connections";
import { TagCondition } from "./tag-condition";

const UNFINISHED = [
  "graph.noValues",
  "graph.noBounds",
  "graph.noSteps",
  "graph.noDimension",
  "graph.noText",
  "graph.noTag",
  "graph.noSize",
];

function OperatorButtons({
  current,
  onChoose,
}: {
  current?: OperatorType;
  onChoose(type: OperatorType): void;
}): ReactNode {
  const t = useTranslations("rules.operators");
  return (
    <SimpleGrid cols={2} spacing={4} verticalSpacing={4}>
      {OPERATOR_TYPES.map((type) => (
        <Button
          key={type}
          size="xs"
          justify="flex-start"
          fw={500}
          variant={type === current ? "light" : "default"}
          aria-pressed={current && type === current}
          leftSection={<OperatorIcon type={type} size={16} />}
          onClick={() => onChoose(type)}
        >
          {t(`${type}.name`)}
        </Button>
      ))}
    </SimpleGrid>
  );
}

/** NOT also takes the users who have no value at all, which is rarely what "not Beijing" means. */
function MissingValuesNote({ id }: { id: string }): ReactNode {
  const t = useTranslations("canvas");
  const { graph } = useStatus();
  const { edit } = useActions();
  const { findTag } = useLibrary();
  const inputs = new Set(
    graph.edges.filter(({ target }) => target === id).map(({ source }) => source),
  );
  const keys = graph.nodes.flatMap((node) =>
    inputs.has(node.id) &&
    isCondition(node.content) &&
    "tag" in node.content &&
    node.content.type !== "has"
      ? node.content.tag
      : [],
  );
  return (
    <Note>
      {t("inspector.notNote")}
      {[...new Set(keys)].map((key) => (
        <Anchor
          key={key}
          component="button"
          inherit
          display="block"
          ta="left"
          mt={4}
          fw={500}
          onClick={() => edit((drawing) => requireValue(drawing, id, key))}
        >
          {t("inspector.requireValue", { tag: findTag(key)?.name ?? key })}
        </Anchor>
      ))}
    </Note>
  );
}

function OperatorEditor({ id, content }: { id: string; content: OperatorContent }): ReactNode {
  const t = useTranslations("canvas");
  const tRules = useTranslations("rules");
  const { edit } = useActions();
  return (
    <>
      <OperatorButtons
        current={content.type}
        onChoose={(type) => edit((drawing) => switchOperator(drawing, id, type))}
      />
      <Hint>{tRules(`operators.${content.type}.meaning`)}</Hint>
      {content.type === "atLeast" && (
        <NumberInput
          size="xs"
          label={t("inspector.atLeast")}
          min={1}
          max={10_000}
          allowDecimal={false}
          allowNegative={false}
          value={content.count}
          onChange={(count) => {
            if (typeof count === "number" && count >= 1) {
              edit((drawing) => setContent(drawing, id, { ...content, count }), `${id}:count`);
            }
          }}
        />
      )}
      {isComparing(content) && (
        <ComparingFields
          key={content.type}
          content={content}
          onChange={(next, mergeKey) =>
            edit((drawing) => setContent(drawing, id, next), mergeKey && `${id}:${mergeKey}`)
          }
        />
      )}
      {content.type === "not" && <MissingValuesNote id={id} />}
      <Inputs id={id} excludes={content.type === "except"} />
    </>
  );
}

function NodeEditor({ node: { id, content } }: { node: GraphNode }): ReactNode {
  const t = useTranslations("canvas");
  const { problems, warningsOf } = useStatus();
  const { edit } = useActions();
  const { findAudience } = useLibrary();
  const { text } = useNotice();
  const problem = problems.get(id);
  const audience = content.type === "audience" ? findAudience(content.audience) : undefined;
  // An empty picker already shows that the condition is unfinished. A note saying so would make
  // the picker shift under the pointer when the note disappears.
  const isObvious = UNFINISHED.includes(problem?.code ?? "");
  const change = (next: Condition, mergeKey?: string): void =>
    edit((drawing) => setContent(drawing, id, next), mergeKey && `${id}:${mergeKey}`);
  return (
    <>
      {isCondition(content) && "tag" in content && (
        <TagCondition condition={content} onChange={change} />
      )}
      {content.type === "identifier" && <IdentifierPicker condition={content} onChange={change} />}
      {(content.type === "event" || content.type === "sequence") && (
        <EventCondition condition={content} onChange={change} />
      )}
      {isOperator(content) && <OperatorEditor id={id} content={content} />}
      {content.type === "all" && <Text size="xs">{t("everyoneMeaning")}</Text>}
      {audience && (
        <Text size="xs">
          {audience.description && (
            <Text span inherit display="block" mb={4}>
              {audience.description}
            </Text>
          )}
          {t("inspector.audienceNote")}{" "}
          <Anchor href={`/audiences/${audience.id}`} target="_blank" inherit underline="always">
            {t("inspector.openAudience")}
          </Anchor>
        </Text>
      )}
      {problem && !isObvious && <Note tone="wrong">{text(problem)}</Note>}
      {warningsOf(id).map((warning) => (
        <Note key={warning.message} tone="caution">
          {text(warning)}
        </Note>
      ))}
      <Outputs id={id} />
    </>
  );
}

export function Inspector({ selection }: { selection: string[] }): ReactNode {
  const t = useTranslations("canvas.inspector");
  const { graph } = useStatus();
  const { edit } = useActions();
  const describe = useDescribe();
  const nodes = graph.nodes.filter(({ id }) => id !== RESULT_ID && selection.includes(id));
  const only = nodes.length === 1 ? nodes[0] : undefined;
  const allOff = nodes.every((node) => node.off);
  const many =
    nodes.length > 0
      ? t("nodes", { count: nodes.length })
      : t("connections", { count: selection.length });

  function removeSelection(): void {
    edit((drawing) => remove(drawing, selection));
    focusCanvas();
  }

  return (
    <Stack
      gap="sm"
      data-inspector
      data-testid="inspector"
      tabIndex={-1}
      style={{ outline: "none" }}
    >
      <Group gap={2} wrap="nowrap" mt={-4}>
        {only && <NodeIcon content={only.content} />}
        <Text fw={600} size="sm" flex={1} ml={only ? 5 : 0} lineClamp={2}>
          {only ? describe(only.content).title : many}
        </Text>
        {nodes.length > 0 && (
          <>
            <Tool
              label={t(allOff ? "switchOn" : "switchOff")}
              icon={allOff ? IconEyeOff : IconEye}
              onClick={() => edit((drawing) => toggleOff(drawing, selection))}
            />
            <Tool
              label={t("duplicate")}
              icon={IconCopy}
              onClick={() => edit((drawing) => duplicate(drawing, selection))}
            />
          </>
        )}
        <Tool label={t("remove")} icon={IconTrash} onClick={removeSelection} />
      </Group>
      {only && <NodeEditor key={only.id} node={only} />}
      {nodes.length > 1 && (
        <Section title={t("combine")}>
          <OperatorButtons
            onChoose={(type) => edit((drawing) => group(drawing, selection, operatorContent(type)))}
          />
        </Section>
      )}
    </Stack>
  );
}
