// What was typed or pasted stays: when a button replaces it, when the page closes, and when storage runs out.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { open, scenario } from "../support/editor-suite.js";

const mine = read("tests/fixtures/sound-cluster.yaml");
const SETTINGS = '# as in production\nkuberay: "1.6"\n';
/** More than local storage holds. */
const large = `# ${"x".repeat(1000)}\n`.repeat(6000);

const textOf = (name) => async (tab) => {
  await tab.tab(name);
  return (await tab.downloaded("Download the text")).text;
};

async function settingsOf(tab) {
  await tab.tab("Settings");
  return tab.settingsBox.inputValue();
}

/** Whether the browser would ask before it closes the page. */
const asksBeforeLeaving = (page) =>
  page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

for (const [document, button] of [
  ["Cluster", "Three small nodes"],
  ["Running", "The manifest"],
]) {
  scenario(`the button "${button}" leaves a pasted text in its draft`, async (editor) => {
    await editor.tab(document);
    await editor.paste("# pasted\n");
    await editor.button(button).click();
    await editor.says(/This is a new draft/);
    const [replaced, ...older] = await editor.inEachDraft(textOf(document));
    assert.match(replaced, /kind: /);
    assert.deepEqual(older, ["# pasted\n"]);
  });
}

scenario("going from preset to preset makes no further drafts", async (editor) => {
  await editor.tab("Cluster");
  for (const preset of ["Three small nodes", "CPU and GPU pools"]) await editor.button(preset).click();
  assert.deepEqual(await editor.inEachDraft(textOf("Cluster")), [read("examples/presets/nodes.yaml")]);
});

scenario("the settings box keeps comments and unfinished text, over a reload and in a link", async (editor) => {
  await editor.tab("Settings");
  await editor.settingsBox.fill(SETTINGS);
  await editor.settingsBox.pressSequentially("scheduler: [yuni");
  const typed = `${SETTINGS}scheduler: [yuni`;
  await editor.tab("Manifest");
  assert.equal(await settingsOf(editor), typed);
  await editor.reload();
  assert.equal(await settingsOf(editor), typed);
  await editor.shows("KubeRay 1.6");

  const friend = await open({ fragment: new URL(await editor.copied("Share")).hash });
  assert.equal(await settingsOf(friend), typed);
  await friend.page.context().close();
});

for (const [name, use, result] of [
  ["the form", (editor) => editor.page.getByRole("radio", { name: "1.7" }).check(), "kuberay: '1.7'\n"],
  ["Reset", (editor) => editor.button("Reset").click(), ""],
]) {
  scenario(`${name} leaves what was typed into the settings box in its draft`, async (editor) => {
    await editor.tab("Settings");
    await editor.settingsBox.fill(SETTINGS);
    await use(editor);
    await editor.says(/This is a new draft/);
    assert.deepEqual(await editor.inEachDraft(settingsOf), [result, SETTINGS]);
  });
}

/** Keeps the next check from ever starting. */
function holdTimers() {
  const { setTimeout } = window;
  window.setTimeout = (callback, delay) => (delay ? 0 : setTimeout(callback));
}

for (const button of ["Fix all", /gpu-workers/, "GPU group"]) {
  scenario(`${button} on a text that has changed since its check says that it did nothing`, async (editor, page) => {
    const before = await editor.text();
    await page.evaluate(holdTimers);
    await editor.endOf("kind: RayCluster");
    await page.keyboard.type(" #");
    await editor.button(button).first().click();
    await editor.says(/Nothing was changed/);
    assert.equal(await page.getByText(/Made \d/).count(), 0);
    assert.equal(await editor.text(), before.replace("kind: RayCluster", "$& #"));
  });
}

scenario("the last key before the tab closes is saved, without any timer", async (editor, page) => {
  await editor.paste(mine);
  await editor.endOf("kind: RayCluster");
  await page.evaluate(() => Object.assign(window, { setTimeout: () => 0 }) && undefined);
  await page.keyboard.type(" # last");
  assert.equal(await asksBeforeLeaving(page), false);
  await page.close();
  assert.deepEqual(await editor.inEachDraft(), [mine.replace("kind: RayCluster", "$& # last")]);
});

scenario("a side document too large for local storage is kept, and so is the manifest", async (editor, page) => {
  await editor.paste(mine);
  await editor.tab("Cluster");
  await editor.paste(large);
  await editor.tab("Manifest");
  await editor.type("kind: RayCluster", " # later");
  await editor.shows("Draft saved");
  await editor.reload();
  assert.equal(await editor.text(), mine.replace("kind: RayCluster", "$& # later"));
  assert.ok((await textOf("Cluster")(editor)) === large);

  await editor.dialog("Examples");
  page.once("dialog", (question) => question.accept());
  await editor.button("Delete sound").click();
  const countTexts = () =>
    new Promise((counted) => {
      indexedDB.open("rayward").onsuccess = ({ target }) => {
        const request = target.result.transaction("texts").objectStore("texts").count();
        request.onsuccess = () => counted(request.result);
      };
    });
  assert.equal(await page.evaluate(countTexts), 0);
});

function refuseLargeTexts() {
  IDBObjectStore.prototype.put = () => {
    throw new DOMException("The disk is full", "QuotaExceededError");
  };
}

scenario(
  "a refused side document is named, and stops nothing else",
  { before: refuseLargeTexts },
  async (editor, page) => {
    await editor.tab("Cluster");
    await editor.paste("# earlier\n");
    await editor.paste(large);
    await editor.says(/refuses to store the document Cluster/);
    await editor.tab("Manifest");
    await editor.paste(mine);
    await editor.shows("Cluster not saved");
    assert.equal(await asksBeforeLeaving(page), true);

    const later = await editor.anotherTab();
    await later.says(/does not have the latest text of Cluster/);
    assert.equal(await later.text(), mine);
    assert.equal(await textOf("Cluster")(later), "# earlier\n");
  },
);

function fillStorage(room = 0) {
  localStorage.room = "x".repeat(room);
  for (let size = 1 << 22; size > 1; size >>= 1) {
    try {
      localStorage[`filler ${size}`] = "x".repeat(size);
    } catch {}
  }
  localStorage.removeItem("room");
}

function forbidStorage() {
  const get = () => {
    throw new DOMException("Access is denied", "SecurityError");
  };
  Object.defineProperty(window, "localStorage", { get });
}

scenario("with local storage nearly full, a draft is still saved and none is evicted", async (editor, page) => {
  await editor.paste(mine);
  await page.evaluate(fillStorage, 300);
  await editor.example("A RayJob");
  await editor.type("kind: RayJob", " # edited");
  await editor.shows("Draft saved");
  const edited = await editor.text();
  assert.deepEqual(await editor.inEachDraft(), [edited, mine]);
});

scenario("a draft of version 1 that fills local storage can still grow", async (editor, page) => {
  const pods = large.slice(0, 4_000_000);
  const record = JSON.stringify({ version: 1, documents: { manifest: mine, pods } });
  await page.evaluate((record) => localStorage.setItem("rayward.draft.1", record), record);
  await page.evaluate(fillStorage);
  await editor.reload();
  await editor.endOf("kind: RayCluster");
  await page.keyboard.insertText(" # a remark for which there is no room");
  await editor.settled();
  await editor.shows("Draft saved");
  await editor.reload();
  assert.equal(await editor.text(), mine.replace("kind: RayCluster", "$& # a remark for which there is no room"));
  assert.ok((await textOf("Cluster")(editor)) === pods);
});

for (const [how, before] of [
  ["full", fillStorage],
  ["forbidden", forbidStorage],
]) {
  scenario(`storage that is ${how} gives a message and loses nothing`, { before }, async (editor, page) => {
    await editor.paste(mine);
    await editor.says(/refuses to store your draft/);
    await editor.shows("Draft not saved");
    await editor.example("A RayJob");
    assert.equal(await asksBeforeLeaving(page), true);
    await editor.example(/^sound not saved/);
    assert.equal(await editor.text(), mine);
  });
}

scenario(
  "a refused draft is saved once there is room, even if it is not open",
  { before: fillStorage },
  async (editor, page) => {
    await editor.paste(mine);
    await editor.example("A RayJob");
    await page.evaluate(() => localStorage.clear());
    await editor.tab("Labels");
    assert.equal(await asksBeforeLeaving(page), false);
    assert.deepEqual(await editor.inEachDraft(), [mine]);
  },
);
