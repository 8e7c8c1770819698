/**
 * Runs in the page, and notes two kinds of times in `window.probe`:
 *
 * - `key`: from a key press to the end of the next frame, with the wait for that frame.
 * - `check`: the task that analyses the text and updates the page, plus the whole of the next frame.
 */
export function installProbe() {
  const times = { key: [], check: [] };
  let noted = () => {};
  function note(kind, time) {
    times[kind].push(time);
    noted();
  }

  /** The time at which the running task, or the frame that is being drawn, is over. */
  const end = () => scheduler.postTask(() => performance.now(), { priority: "user-blocking" });

  // A frame starts with its first callback, which may be one of the page that measures the layout.
  let drawing = {};
  const { requestAnimationFrame } = window;
  window.requestAnimationFrame = (callback) =>
    requestAnimationFrame((stamp) => {
      if (drawing.stamp !== stamp) drawing = { stamp, from: performance.now() };
      callback(stamp);
    });
  const nextFrame = () =>
    new Promise((drawn) => window.requestAnimationFrame(async () => drawn({ from: drawing.from, to: await end() })));

  addEventListener("keydown", async (key) => note("key", (await nextFrame()).to - key.timeStamp), { capture: true });

  // A check starts in a timer, and ends by taking `aria-busy` off the results.
  let began;
  const { setTimeout } = window;
  window.setTimeout = (callback, delay) =>
    setTimeout(() => {
      began = performance.now();
      callback();
    }, delay);
  new MutationObserver(async ([{ target }]) => {
    if (target.ariaBusy !== "false") return;
    const [start, task, frame] = await Promise.all([began, end(), nextFrame()]);
    note("check", Math.min(task, frame.from) - start + frame.to - frame.from);
  }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });

  window.probe = {
    take: (kind) => times[kind].splice(0),
    reached: (kind, count) =>
      new Promise((reached) => {
        noted = () => times[kind].length >= count && reached();
        noted();
      }),
  };
}
