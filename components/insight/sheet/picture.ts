import { saveFile } from "../../ui/save-file";
import { SHEET_ID } from "./sheet";

/** Every style that a report's look depends on. Copying all the hundreds of others is far slower. */
const STYLES = `
  display position top left width height min-width max-width box-sizing margin padding overflow opacity
  flex flex-direction flex-wrap align-items justify-content gap grid-template-columns vertical-align
  color background-color border-top border-right border-bottom border-left border-radius
  border-collapse border-spacing font-family font-size font-weight font-variant-numeric line-height
  text-align text-overflow white-space overflow-wrap`
  .trim()
  .split(/\s+/);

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
      includeStyleProperties: STYLES,
      backgroundColor: getComputedStyle(sheet).backgroundColor,
      // No browser's canvas is smaller than this.
      maximumCanvasSize: 16_384,
      style: { margin: "0" },
    });
    saveFile(`${name}.png`, picture);
  } finally {
    sheet.toggleAttribute("data-picture", false);
  }
}
