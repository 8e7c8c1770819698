// The line between the two halves of the page, which the pointer and the arrow keys move.

/** The share of the left half, in percent. */
const SHARE = { least: 25, most: 75, step: 5 };

export function makeSplitter(line: HTMLElement): void {
  function move(wanted: number): void {
    const share = Math.min(SHARE.most, Math.max(SHARE.least, wanted));
    line.ariaValueNow = share.toFixed();
    line.parentElement?.style.setProperty("--split", `${share}%`);
  }

  Object.assign(line, { ariaValueMin: SHARE.least, ariaValueMax: SHARE.most });
  move(45);
  line.onpointerdown = (event) => line.setPointerCapture(event.pointerId);
  line.onpointermove = (event) => {
    if (line.hasPointerCapture(event.pointerId)) move((event.clientX / innerWidth) * 100);
  };
  line.onkeydown = (event) => {
    const step = { ArrowLeft: -SHARE.step, ArrowRight: SHARE.step }[event.key];
    if (step) move(Number(line.ariaValueNow) + step);
  };
}
