import { Anchor, SegmentedControl, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { truncate } from "es-toolkit/compat";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo, useState } from "react";
import { findRule } from "@/server/shared/graph/to-rule";
import { childrenOf, nodesOf, type RuleContent, type RuleNode } from "@/server/shared/rule";
import { useDescribe } from "../../../fields/rules/use-describe";
import { CodeBlock } from "../../../ui/copy";
import { Dialog } from "../../../ui/dialog";
import { QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { Note, Section } from "../parts/section";
import { useStatus } from "../state/editor-state";
import { WHILE_CURRENT } from "../state/use-graph-status";
import classes from "./panel.module.css";

/** A set that was worked out beforehand is bound whole, and may be megabytes. */
const LONGEST_VALUE = 2000;

function Clause({
  lead,
  excluded,
  nodes,
}: {
  lead: string;
  excluded?: boolean;
  nodes: readonly RuleNode[];
}): ReactNode {
  return (
    <>
      <div className={classes.lead} data-excluded={excluded}>
        {lead}
      </div>
      <ul className={classes.words}>
        {[...nodes.entries()].map(([place, node]) => (
          <li key={place}>
            <Words node={node} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Words({ node }: { node: RuleNode }): ReactNode {
  const t = useTranslations("rules.words");
  const describe = useDescribe();
  switch (node.type) {
    case "and":
    case "or":
      return <Clause lead={t(node.type === "and" ? "allOf" : "anyOf")} nodes={node.children} />;
    case "atLeast":
      return <Clause lead={t("atLeast", { count: node.count })} nodes={node.children} />;
    case "not":
      return <Clause lead={t("not")} excluded nodes={childrenOf(node)} />;
    case "top":
    case "draw":
    case "sharing":
      return <Clause lead={describe(node).phrase} nodes={childrenOf(node)} />;
    case "except":
      return (
        <>
          <Words node={node.include} />
          <Clause lead={t("except")} excluded nodes={[node.exclude]} />
        </>
      );
    default:
      return <div>{describe(node).phrase}</div>;
  }
}

function WideCode({ title, code }: { title: string; code: string }): ReactNode {
  const t = useTranslations("canvas");
  const [enlarged, setEnlarged] = useState(false);
  return (
    <div>
      <CodeBlock code={code} keepLines />
      <Anchor component="button" size="xs" mt={6} onClick={() => setEnlarged(true)}>
        {t("panel.enlarge")}
      </Anchor>
      <Dialog size={1000} title={title} opened={enlarged} onClose={() => setEnlarged(false)}>
        <CodeBlock code={code} />
      </Dialog>
    </div>
  );
}

function Sql({ rule }: { rule: RuleContent }): ReactNode {
  const t = useTranslations("canvas.panel");
  const query = useQuery(useTRPC().estimates.explain.queryOptions({ rule }, WHILE_CURRENT));
  return (
    <QueryState query={query}>
      {({ sql, parameters }) => (
        <>
          <WideCode title="SQL" code={sql} />
          <Section title={t("parameters")}>
            <CodeBlock
              code={Object.entries(parameters)
                .map(
                  ([name, value]) =>
                    `${name} = ${truncate(JSON.stringify(value), { length: LONGEST_VALUE })}`,
                )
                .join("\n")}
            />
          </Section>
        </>
      )}
    </QueryState>
  );
}

export function RuleView(): ReactNode {
  const t = useTranslations("canvas.panel");
  const { reading } = useStatus();
  const [form, setForm] = useState("words");
  const rule = useMemo(() => findRule(reading), [reading]);
  if (!rule) {
    return <Note>{t("noRule")}</Note>;
  }
  const negates = nodesOf(rule.root).some(({ type }) => type === "not" || type === "except");
  return (
    <Stack gap="sm">
      <SegmentedControl
        size="xs"
        aria-label={t("ruleForm")}
        value={form}
        onChange={setForm}
        data={[
          { value: "words", label: t("inWords") },
          { value: "json", label: "RuleContent" },
          { value: "sql", label: "SQL" },
        ]}
      />
      {form === "words" && (
        <div data-testid="rule-words">
          <Words node={rule.root} />
        </div>
      )}
      {form === "words" && negates && <Note>{t("missingValues")}</Note>}
      {form === "json" && <WideCode title="RuleContent" code={JSON.stringify(rule, null, 2)} />}
      {form === "sql" && <Sql rule={rule} />}
    </Stack>
  );
}
