// How long a first visit takes, from a server that compresses, over a line of 20 Mbit/s.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../../e2e/support/cli.js";

const LINE = { offline: false, latency: 20, downloadThroughput: 20e6 / 8, uploadThroughput: 5e6 / 8 };
const TYPES = new Map([
  [".css", "text/css"],
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

/** Serves dist/web on loopback, gzipped as GitHub Pages does. */
async function serve() {
  const folder = `${root}dist/web/`;
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => TYPES.has(extname(name)));
  const files = new Map(names.map((name) => [`/${name}`, gzipSync(readFileSync(folder + name))]));
  const server = createServer(({ url = "" }, response) => {
    const headers = { "Content-Type": TYPES.get(extname(url)), "Content-Encoding": "gzip" };
    if (files.has(url)) response.writeHead(200, headers).end(files.get(url));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Runs in the page. `window.firstFinding` becomes the time at which a problem has been drawn. */
function watch() {
  window.firstFinding = new Promise((shown) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".problem")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => shown(performance.now())));
    }).observe(document, { subtree: true, childList: true });
  });
}

/**
 * The milliseconds until the opening example's first finding is drawn, each time in a fresh profile.
 * @param {{ browser: import("playwright-core").Browser }} site
 * @param {number} count
 */
export async function firstFinding({ browser }, count) {
  const server = await serve();
  const times = [];
  for (let index = 0; index < count; index++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    await session.send("Network.emulateNetworkConditions", LINE);
    await page.addInitScript(watch);
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`, { waitUntil: "commit" });
    times.push(await page.evaluate(() => window.firstFinding));
    await page.close();
  }
  server.close();
  return times;
}
