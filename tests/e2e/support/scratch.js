// Folders outside the checkout, which go when the tests end.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rayward-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/**
 * A new folder with these files in it.
 * @param {Record<string, string | Uint8Array>} files
 */
export function folderWith(files) {
  const folder = mkdtempSync(join(scratch, "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
