import { Menu } from "@mantine/core";
import { IconChartBar, IconCirclesRelation, IconFilter } from "@tabler/icons-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ruleOfTrait, TGI_LIMITS, type Trait, traitOf } from "@/server/shared/reports";
import type { RuleContent, RuleNode } from "@/server/shared/rule";
import { useOpenOnCanvas } from "../../library/canvas/use-open-on-canvas";
import { type Picked, useReport } from "./report/report-context";
import { addressOf, useChoices } from "./report/use-choices";

function ruleOf(audience: string, traits: readonly Trait[]): RuleContent {
  const children: RuleNode[] = [{ type: "audience", audience }, ...traits.map(ruleOfTrait)];
  return { version: 1, root: { type: "and", children } };
}

/** What can be done with a value that was clicked, in a table or in a chart. */
export function ValueMenu({ picked, onClose }: { picked?: Picked; onClose(): void }): ReactNode {
  const t = useTranslations("tgi.menu");
  const router = useRouter();
  const { source, report, labels } = useReport();
  const [, choose] = useChoices();
  const openOnCanvas = useOpenOnCanvas();
  const values = picked?.values ?? [];
  const all = [...(source.definition.within ?? []), ...values.map(traitOf)];
  const within = [...new Map(all.map((trait) => [JSON.stringify(trait), trait])).values()];

  function narrow(): void {
    if (source.savedId) {
      router.push(addressOf({ ...source.definition, base: source.base, within }));
    } else {
      choose({ within, tag: undefined });
      window.scrollTo(0, 0);
    }
  }

  function showTag(tag: string): void {
    choose({ tag });
    document.getElementById("tag-profile")?.scrollIntoView();
  }

  return (
    <>
      {picked && (
        <Menu opened onClose={onClose} position="bottom-start" offset={2} width={300}>
          <Menu.Target>
            <button
              type="button"
              tabIndex={-1}
              aria-label={t("label")}
              style={{
                position: "fixed",
                left: picked.x,
                top: picked.y,
                width: 0,
                height: 0,
                padding: 0,
                border: 0,
              }}
            />
          </Menu.Target>
          <Menu.Dropdown style={{ overflowWrap: "anywhere" }}>
            <Menu.Label>{values.map(labels.trait).join(" · ")}</Menu.Label>
            <Menu.Item
              leftSection={<IconFilter size={16} />}
              disabled={within.length > TGI_LIMITS.traits}
              onClick={narrow}
            >
              {t(source.savedId ? "narrowCurrent" : "narrow", { count: report.audiences.length })}
            </Menu.Item>
            {report.audiences.map(({ id, name }) => (
              <Menu.Item
                key={id}
                leftSection={<IconCirclesRelation size={16} />}
                onClick={() => openOnCanvas(ruleOf(id, within))}
              >
                {report.audiences.length > 1 ? t("canvasWith", { name }) : t("canvas")}
              </Menu.Item>
            ))}
            {values.map(({ tag }) => (
              <Menu.Item
                key={tag}
                leftSection={<IconChartBar size={16} />}
                onClick={() => showTag(tag)}
              >
                {t("showTag", { tag: labels.tag(tag) })}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </>
  );
}
