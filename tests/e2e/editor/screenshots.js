// Writes a picture of every screen of dist/web into a folder, in both themes and at two widths.
//
//   CHROMIUM=$(command -v chromium) node tests/e2e/editor/screenshots.js FOLDER
//
// The README shows readme.png, as docs/images/editor.png, and docs/editor.md edit.png, as docs/images/editor-edit.png.

import { launch, screens } from "../support/browser.js";

const folder = process.argv[2] ?? "target/screenshots";
const site = await launch();

const { page } = await site.open({ deviceScaleFactor: 1.5 });
await page.locator(".cm-line", { hasText: "ray.io/accelerator-type" }).click();
await page.screenshot({ path: `${folder}/readme.png` });

const edit = await site.open({ fragment: "#example=second-cluster" });
await edit.endOf("rayStartParams");
await edit.page.screenshot({ path: `${folder}/edit.png` });

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  for (const width of [1440, 390]) {
    const editor = await site.open({ colorScheme, viewport: { width, height: 900 } });
    for await (const screen of screens(editor)) {
      await editor.page.screenshot({ path: `${folder}/${width}-${colorScheme}-${screen}.png`, fullPage: true });
    }
  }
}
await site.close();
