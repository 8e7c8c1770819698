// A control that removes itself would leave the keyboard at the top of the page.

/** More than anyone passes on the way from a control to the one that it has brought up. */
const REMEMBERED = 20;

/** The elements that have had the focus, the latest first. */
let trail: HTMLElement[] = [];

addEventListener("focusin", (event) => {
  // Only this path leads into the code editor's shadow root.
  const [element] = event.composedPath();
  if (element instanceof HTMLElement) trail = [element, ...trail.filter((it) => it !== element)].slice(0, REMEMBERED);
});

/** If the element with the focus is gone, gives that back to the latest one that still takes it. */
export function keepFocus(): void {
  const [latest] = trail;
  if (!latest || document.activeElement !== document.body || latest.isConnected) return;
  const lastResorts = document.querySelectorAll<HTMLElement>("dialog button, .panel");
  for (const element of [...trail, ...lastResorts]) {
    element.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
  }
}
