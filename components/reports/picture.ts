import { SHEET_ID } from "./reports-frame";

/** Downloads a part of the report, or all of it, as a PNG without its controls. */
export async function downloadPicture(name: string, part?: HTMLElement | null): Promise<void> {
  const sheet = document.getElementById(SHEET_ID);
  const element = part ?? sheet?.firstElementChild;
  if (!sheet || !element) return;
  const { domToBlob } = await import("modern-screenshot");
  sheet.toggleAttribute("data-picture", true);
  try {
    const picture = await domToBlob(element, {
      scale: 2,
      backgroundColor: getComputedStyle(sheet).backgroundColor,
      // No browser's canvas is smaller than this.
      maximumCanvasSize: 16_384,
      style: { margin: "0" },
    });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(picture);
    link.download = `${name}.png`;
    link.click();
    URL.revokeObjectURL(link.href);
  } finally {
    sheet.toggleAttribute("data-picture", false);
  }
}
