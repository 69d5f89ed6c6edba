import { UnstyledButton } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useChartColors } from "../../ui/charts/theme";
import { useFormat } from "../../ui/use-format";
import { Scroller } from "../sheet/parts";
import shared from "../sheet/sheet.module.css";
import { letterOf, type OverlapPartProps, useRegionName } from "./regions";

/** What each pair has in common, shaded by its share of the row's audience. */
export function Matrix({ overlap, onPick }: OverlapPartProps): ReactNode {
  const t = useTranslations("overlap");
  const format = useFormat();
  const { over } = useChartColors();
  const nameOf = useRegionName(overlap);
  const { audiences, matrix } = overlap;

  function cell(row: number, column: number): ReactNode {
    const [count = 0, size = 0] = [matrix[row]?.[column], matrix[row]?.[row]];
    if (row === column) return <td key={column}>{format.count(count)}</td>;
    const region = { inside: [row, column], outside: [], count };
    const strength = Math.round((100 * count) / Math.max(1, size));
    return (
      <td
        key={column}
        style={{ background: `color-mix(in srgb, ${over} ${strength}%, transparent)` }}
      >
        <UnstyledButton
          className={shared.cell}
          title={nameOf(region)}
          disabled={!onPick}
          onClick={() => onPick?.(region)}
        >
          {format.count(count)}
          <small>{format.share(count, size)}</small>
        </UnstyledButton>
      </td>
    );
  }

  return (
    <Scroller label={t("matrix")}>
      <table className={shared.heat}>
        <thead>
          <tr>
            <td />
            {audiences.map(({ id, name }, position) => (
              <th key={id} title={name}>
                {letterOf(position)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {audiences.map(({ id, name }, row) => (
            <tr key={id}>
              <th scope="row">
                <span className={shared.name} title={name}>
                  <b>{letterOf(row)}</b> {name}
                </span>
              </th>
              {[...audiences.keys()].map((column) => cell(row, column))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
