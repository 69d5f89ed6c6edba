import type { TooltipComponentOption } from "echarts/components";

export interface TooltipLine {
  label: string;
  value: string;
  color?: string;
}

function element(text: string, style: Partial<CSSStyleDeclaration>): HTMLElement {
  const created = document.createElement("div");
  created.textContent = text;
  Object.assign(created.style, style);
  return created;
}

/**
 * What a tooltip `formatter` returns. ECharts reads a returned string as HTML, and tags and values
 * are anybody's text, so formatters build elements instead.
 */
export function tooltipContent(title: string, lines: readonly TooltipLine[]): HTMLElement {
  const content = element("", {
    maxWidth: "360px",
    whiteSpace: "normal",
    overflowWrap: "anywhere",
  });
  content.append(element(title, { fontWeight: "600", marginBottom: "2px" }));
  for (const { label, value, color } of lines) {
    const row = element("", { display: "flex", gap: "6px", alignItems: "baseline" });
    if (color) {
      row.append(element("●", { color }));
    }
    row.append(
      element(label, { flex: "1" }),
      element(value, { fontWeight: "600", marginLeft: "12px", whiteSpace: "nowrap" }),
    );
    content.append(row);
  }
  return content;
}

/** A chart's tooltip. `contentAt` is given the place in the data of the bar, line or point under the pointer. */
export function tooltipFor(
  marks: "bars" | "lines" | "points",
  contentAt: (index: number) => HTMLElement,
): TooltipComponentOption {
  return {
    trigger: marks === "points" ? "item" : "axis",
    confine: true,
    axisPointer: { type: marks === "bars" ? "shadow" : "line" },
    formatter: (hovered) => contentAt([hovered].flat()[0]?.dataIndex ?? 0),
  };
}
