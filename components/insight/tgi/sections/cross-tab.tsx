import { Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type CrossTab, TGI_LIMITS } from "@/server/shared/reports";
import { LoadingState, QueryState } from "../../../ui/states";
import { Scroller, Section } from "../../sheet/parts";
import classes from "../../sheet/sheet.module.css";
import { HeatCell, HeatKey } from "../report/heat";
import { useReport } from "../report/report-context";
import { FocusSelect, TagSelect } from "../report/selects";
import { useCrossTab } from "../report/source";
import { useChoices } from "../report/use-choices";
import { ValueButton } from "../report/value-buttons";

function Grid({ crossTab: { down, across, cells } }: { crossTab: CrossTab }): ReactNode {
  const t = useTranslations("tgi");
  const { focus, labels } = useReport();
  const own = cells.filter(({ audienceId }) => audienceId === focus.id);
  if (own.length === 0) return <Text size="sm">{t("noValues")}</Text>;
  return (
    <div className={classes.together}>
      <Scroller label={t("crossTab")}>
        <table className={classes.heat}>
          <thead>
            <tr>
              <td />
              {across.map((value) => (
                <th key={value.value} scope="col" style={{ width: `${88 / across.length}%` }}>
                  {labels.value(value)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {down.map((value, row) => (
              <tr key={value.value}>
                <th scope="row">
                  <ValueButton value={value} />
                </th>
                {across.map((other, column) => (
                  <HeatCell
                    key={other.value}
                    figures={own[row * across.length + column]}
                    values={[value, other]}
                    withCount
                  />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <HeatKey />
    </div>
  );
}

export function CrossTabSection(): ReactNode {
  const t = useTranslations("tgi");
  const { source, focus, labels } = useReport();
  const [{ down, across }, choose] = useChoices();
  const query = useCrossTab(source);
  const [first, second] = source.definition.cross?.map(labels.tag) ?? [];
  const isChosen = first !== undefined && second !== undefined;
  if (source.savedId && !isChosen) return null;

  const limit = TGI_LIMITS.crossValues;
  return (
    <div className={isChosen ? undefined : classes.screenOnly}>
      <Section
        title={t("crossTab")}
        note={
          isChosen
            ? t("crossTabNote", { name: focus.name, down: first, across: second, limit })
            : t("crossTabChoose")
        }
        controls={
          <>
            {isChosen && <FocusSelect />}
            {!source.savedId && (
              <>
                <TagSelect
                  label={t("down")}
                  value={down}
                  except={across}
                  onChange={(key) => choose({ down: key })}
                />
                <TagSelect
                  label={t("across")}
                  value={across}
                  except={down}
                  onChange={(key) => choose({ across: key })}
                />
              </>
            )}
          </>
        }
      >
        {isChosen && (
          <QueryState query={query} loading={<LoadingState rows={1} height={240} />}>
            {(crossTab) => <Grid crossTab={crossTab} />}
          </QueryState>
        )}
      </Section>
    </div>
  );
}
