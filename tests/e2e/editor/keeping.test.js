// Files, drafts and links, their stored formats, and what is left of the text after a trap.

import assert from "node:assert/strict";
import { deflateSync, inflateSync } from "node:zlib";
import { read } from "../support/browser.js";
import { open, scenario, url } from "../support/editor-suite.js";

const mine = read("tests/fixtures/sound-cluster.yaml");
const theirs = read("tests/fixtures/job.yaml");
const frozenLink = read("tests/e2e/editor/samples/link-v1.txt").trim();
const frozenDraft = read("tests/e2e/editor/samples/draft-v1.json").trim();
const pack = (stored) => deflateSync(JSON.stringify(stored)).toString("base64url");

scenario("opens a file however it was saved, and downloads it with its name and line ends", async (editor, page) => {
  const windows = `\ufeff${mine.replaceAll("\n", "\r\n")}`;
  for (const encoding of ["utf16le", "utf8"]) {
    await editor.paste("");
    const file = { name: "cluster.yaml", mimeType: "application/yaml", buffer: Buffer.from(windows, encoding) };
    await page.getByLabel("Open a file").setInputFiles(file);
    await editor.shows("No problems");
    assert.deepEqual(await editor.downloaded("Download the text"), { name: "cluster.yaml", text: windows.slice(1) });
  }
  await editor.type("kind: RayCluster", "\n");
  await editor.reload();
  const text = windows.slice(1).replace("kind: RayCluster", "$&\r\n");
  assert.deepEqual(await editor.downloaded("Download the text"), { name: "cluster.yaml", text });
});

scenario("opens a dropped file as a new draft, and refuses one that is too large", async (editor, page) => {
  async function drop(text, times) {
    const carry = ([text, times]) => {
      const data = new DataTransfer();
      data.items.add(new File([text.repeat(times)], "dropped.yaml"));
      return data;
    };
    await editor.code.dispatchEvent("drop", { dataTransfer: await page.evaluateHandle(carry, [text, times]) });
  }
  await editor.paste(mine);
  await drop("#", 33 << 20);
  await editor.says(/dropped\.yaml was not opened: it is larger than 32 MiB/);
  await drop(theirs, 1);
  await editor.shows("RayJob", editor.panel);
  assert.equal(await editor.text(), theirs);
  await editor.example(/^sound/);
  assert.equal(await editor.text(), mine);
});

scenario("copies a report as Markdown", async (editor) => {
  const report = await editor.copied("Copy as Markdown");
  assert.ok(report.includes(`\`\`\`yaml\n${read("examples/tour.yaml")}\`\`\``));
  assert.match(
    report,
    /^Checked with rayward \d.*### rayward check\n\n```text\n\$ rayward check manifest.yaml\nerror/s,
  );
});

scenario("keeps the draft over a reload, an example and a link, until it is deleted", async (editor, page) => {
  await editor.paste(mine);
  await editor.example("A RayJob");
  await editor.type("kind: RayJob", " # edited");
  await editor.visit(`#share=${frozenLink}`);
  await editor.type("kind: RayCluster", " # edited");
  await editor.example(/^sound/);
  await editor.reload();
  assert.equal(await editor.text(), mine);

  await editor.dialog("Examples");
  assert.deepEqual(await editor.texts(".draft strong"), ["frozen-link", "nightly", "sound"]);
  for (const time of await editor.texts(".draft .time")) assert.match(time, /^edited .*\d:\d\d/);
  for (const [title, name] of [
    ["frozen-link", "From Monday"],
    ["sound", "Mine"],
  ]) {
    page.once("dialog", (question) => question.accept(name));
    await editor.button(`Rename ${title}`).click();
  }
  page.once("dialog", (question) => question.accept());
  await editor.button("Delete nightly").click();
  await page.locator("dialog :focus").waitFor();
  await editor.button("Start empty").click();
  await editor.shows("Nothing to check");
  await editor.reload();
  await editor.dialog("Examples");
  assert.deepEqual(await editor.texts(".draft strong"), ["From Monday", "Mine"]);
});

scenario("shares the texts and the settings in the fragment, with the format's version", async (editor, page) => {
  await editor.paste(mine);
  await editor.tab("Settings");
  await page.getByRole("radio", { name: "1.6" }).check();
  const link = await editor.copied("Share");
  const [address, payload] = link.split("#share=");
  assert.equal(address, url);
  const stored = JSON.parse(inflateSync(Buffer.from(payload, "base64url")));
  assert.deepEqual(stored, { version: 3, documents: { manifest: mine }, settings: { kuberay: "1.6" } });
  const drafts = await page.evaluate(() => Object.entries(localStorage).filter(([key]) => key.includes(".draft.")));
  const { draft, ...record } = JSON.parse(drafts[0][1]);
  assert.deepEqual(record, stored);
  assert.deepEqual(draft.apart, []);

  const friend = await open({ fragment: `#share=${payload}` });
  assert.equal(await friend.text(), mine);
  await friend.shows("KubeRay 1.6");
  await friend.page.context().close();
});

scenario("opens the frozen link of version 1", { fragment: `#share=${frozenLink}` }, async (editor) => {
  const { documents, settings } = JSON.parse(inflateSync(Buffer.from(frozenLink, "base64url")));
  assert.equal(await editor.text(), documents.manifest);
  await editor.shows(`KubeRay ${settings.kuberay} with ${settings.scheduler}`);
});

const withFrozenDraft = { before: `localStorage["rayward.draft.1"] ??= ${JSON.stringify(frozenDraft)}` };
scenario("opens the frozen draft of version 1", withFrozenDraft, async (editor) => {
  const { documents } = JSON.parse(frozenDraft);
  assert.equal(await editor.text(), documents.manifest);
  await editor.shows("KubeRay 1.7 with yunikorn");
  await editor.tab("Running");
  assert.equal(await editor.text(), documents.oldObject);

  await editor.type("# oldObject", "!");
  await editor.reload();
  await editor.shows("KubeRay 1.7 with yunikorn");
  const { manifest, nodes, pods, queues, demands } = documents;
  const expected = {
    Manifest: manifest,
    Running: "# oldObject!\n",
    Cluster: `${nodes}---\n${pods}`,
    Queues: queues,
    Demands: demands,
  };
  for (const [tab, text] of Object.entries(expected)) {
    await editor.tab(tab);
    assert.equal(await editor.text(), text);
  }
});

const frozenLink2 = read("tests/e2e/editor/samples/link-v2.txt").trim();
scenario("opens the frozen link of version 2", { fragment: `#share=${frozenLink2}` }, async (editor) => {
  const { documents, settingsText } = JSON.parse(inflateSync(Buffer.from(frozenLink2, "base64url")));
  assert.equal(await editor.text(), documents.manifest);
  await editor.shows("KubeRay 1.7");
  await editor.tab("Settings");
  assert.equal(await editor.settingsBox.inputValue(), settingsText);
});

scenario("opens the frozen draft of version 2, with its text in IndexedDB", async (editor, page) => {
  const frozen = JSON.parse(read("tests/e2e/editor/samples/draft-v2.json"));
  await page.evaluate(async (frozen) => {
    Object.assign(localStorage, frozen.localStorage);
    const request = indexedDB.open("rayward");
    request.onupgradeneeded = () => {
      const store = request.result.createObjectStore("texts");
      for (const [key, text] of Object.entries(frozen.indexedDB)) store.put(text, key);
    };
    await new Promise((done) => request.addEventListener("success", done));
  }, frozen);
  await editor.reload();
  const { documents, settingsText } = JSON.parse(frozen.localStorage["rayward.draft.1"]);
  assert.equal(await editor.text(), documents.manifest);
  await editor.tab("Cluster");
  assert.equal(await editor.text(), frozen.indexedDB["1/nodes.yaml"]);
  await editor.type("# nodes", "!");
  await editor.tab("Settings");
  assert.equal(await editor.settingsBox.inputValue(), settingsText);

  const clusterOf = async (tab) => {
    await tab.tab("Cluster");
    return tab.text();
  };
  assert.deepEqual(await editor.inEachDraft(clusterOf), ["# nodes!\n", "# nodes\n"]);
});

const plannedLink2 = read("tests/e2e/editor/samples/link-v2-nodes.txt").trim();
scenario(
  "plans a frozen link of version 2 from its Nodes and Pods",
  { fragment: `#share=${plannedLink2}` },
  async (editor) => {
    await editor.shows("6 Pending", editor.panel);
    const { documents } = JSON.parse(inflateSync(Buffer.from(plannedLink2, "base64url")));
    await editor.tab("Cluster");
    assert.equal(await editor.text(), `${documents.nodes}---\n${documents.pods}`);
  },
);

const frozenLink3 = read("tests/e2e/editor/samples/link-v3.txt").trim();
const frozenDraft3 = read("tests/e2e/editor/samples/draft-v3.json").trim();
for (const [name, options] of [
  ["link", { fragment: `#share=${frozenLink3}` }],
  ["draft", { before: `localStorage["rayward.draft.1"] ??= ${JSON.stringify(frozenDraft3)}` }],
]) {
  scenario(`opens the frozen ${name} of version 3`, options, async (editor, page) => {
    const text = JSON.parse(frozenDraft3).documents.manifest.replaceAll("\n", "\r\n");
    assert.deepEqual(await editor.downloaded("Download the text"), { name: "prod.yaml", text });
    assert.equal(await page.getByRole("combobox", { name: "Version" }).inputValue(), "1.4.2");
    await editor.shows("1 new", editor.panel.getByRole("region", { name: "RayCluster/vision-kuberay" }));
  });
}

scenario("a damaged, oversized or newer link gives a message and loses nothing", async (editor) => {
  await editor.paste(mine);
  for (const [fragment, message] of [
    [`#share=${frozenLink.slice(0, -20)}`, /damaged or cut short/],
    [`#share=${pack({ version: 1, documents: { manifest: "#".repeat(2 << 20) } })}`, /too large/],
    [`#share=${pack({ version: 4 })}`, /newer rayward/],
    ["#example=nothing", /no example/],
  ]) {
    await editor.visit(fragment);
    await editor.says(message);
    assert.equal(await editor.text(), mine);
  }
  await editor.paste(`# ${"x".repeat(1 << 20)}\n`);
  await editor.button("Share").click();
  await editor.says(/too large for a link/);
});

/** No input is known to trap the core. This has wasm trap under the module's own stack, as it draws a cluster "trap". */
function trapWhileDrawing() {
  // (module (func (export "f") unreachable))
  const bytes = [
    0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11,
  ];
  const { f } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports;
  const decode = TextDecoder.prototype.decode;
  TextDecoder.prototype.decode = function (...bytes) {
    const text = decode.apply(this, bytes);
    return text === "trap" ? f() : text;
  };
}

scenario("after a trap the text survives and the page recovers", { before: trapWhileDrawing }, async (editor, page) => {
  await editor.tab("Running");
  await editor.paste("# old\n");
  await editor.tab("Manifest");
  await editor.paste(mine.replace("name: sound", "name: tra"));
  await editor.type("name: tra", "p");
  await editor.shows("The checker crashed");
  assert.equal(await editor.text(), mine.replace("name: sound", "name: trap"));
  await editor.tab("Running");
  assert.equal(await editor.text(), "# old\n");
  await editor.paste("");

  // The draft now traps at every start.
  await page.reload();
  await editor.shows("The checker crashed");
  await editor.type("name: trap", "ped");
  await editor.button("Check again").click();
  await editor.shows("trapped", editor.panel);
  await editor.tab("Labels");
  await editor.shows("trapped", editor.panel);
  assert.deepEqual([...new Set(editor.faults.splice(0))], ["RuntimeError: unreachable"]);
});
