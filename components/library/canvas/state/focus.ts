/** Waits a frame, for the element that an edit is about to put on the page. */
function focusSoon(...selectors: string[]): void {
  requestAnimationFrame(() => {
    const found = selectors
      .map((selector) => document.querySelector<HTMLElement>(selector))
      .find(Boolean);
    found?.focus({ preventScroll: true });
  });
}

export function focusInspector(): void {
  focusSoon("[data-inspector] [data-autofocus]", "[data-inspector]");
}

export function focusPalette(): void {
  focusSoon("[data-palette] input[type=search]");
}

export function focusCanvas(nodeId?: string): void {
  focusSoon(`.react-flow__node[data-id="${nodeId}"]`, "[data-canvas]");
}
