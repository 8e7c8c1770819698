// What an edit does to what runs.

import assert from "node:assert/strict";
import { read } from "../support/browser.js";
import { open, printed, scenario } from "../support/editor-suite.js";

const sound = read("tests/fixtures/sound-cluster.yaml");

/** The rows of one cluster's frame. */
const pods = (editor, name = "Pods") => editor.texts(".fates", editor.panel.getByRole("group", { name, exact: true }));

/** The sentence and the causes are those of `rayward diff`. */
async function agreesWithCli(editor, files, ...flags) {
  const { changes } = JSON.parse(printed(["diff", "old.yaml", "new.yaml", "--format", "json", ...flags], files));
  assert.deepEqual(await editor.texts(".outcome h3"), [changes[0].summary]);
  const causes = await editor.panel.locator(".cause > :nth-child(2)").allTextContents();
  assert.deepEqual(
    causes,
    changes[0].causes.map(({ message }) => message.replaceAll("`", "")),
  );
}

scenario("follows the typing once the text is marked as running, and leads to each cause", async (editor) => {
  await editor.paste(sound);
  await editor.tab("Edit");
  await editor.button("Mark the manifest as running").click();
  await editor.shows("Nothing happens.");
  assert.deepEqual(await pods(editor), ["Head 1 kept", "workers 2 kept"]);

  await editor.type("image: rayproject", "-py312");
  assert.deepEqual(await pods(editor), ["Head 1 stale", "workers 2 kept"]);
  assert.match((await editor.texts(".cause.lit")).join(), /^line \d+ .*image/);
  await editor.panel.locator(".cause").click();
  assert.equal(await editor.selection(), "rayproject/ray:2.56.0-py312");

  for (const [edited, expected] of [
    [sound.replace("replicas: 2", "replicas: 4"), ["Head 1 kept", "workers 2 kept 2 new"]],
    [sound.replace("maxReplicas: 4", "$&\n      suspend: true"), ["Head 1 kept", "workers 2 deleted"]],
    [sound.replace(/ *maxReplicas: 4\n/, ""), ["Head 1 kept", "workers 2 kept"]],
  ]) {
    await editor.paste(edited);
    assert.deepEqual(await pods(editor), expected);
    await agreesWithCli(editor, { "old.yaml": sound, "new.yaml": edited });
  }
  // A field that the edit removes has its line in what runs.
  await editor.button(/^Running, line/).click();
  assert.equal(await editor.selection(), "4");
  await editor.paste("kind: [");
  await editor.shows("Not all that runs can be read");
});

scenario(
  "draws a second cluster beside the first, and a link carries that",
  { fragment: "#example=second-cluster" },
  async (editor) => {
    const files = Object.fromEntries(
      ["old", "new", "nodes"].map((name) => [`${name}.yaml`, read(`examples/diff/${name}.yaml`)]),
    );
    await agreesWithCli(editor, files, "--cluster", "nodes.yaml");
    const friend = await open({ fragment: new URL(await editor.copied("Share this picture")).hash });
    assert.deepEqual(await pods(friend, "Running cluster"), ["Head 1 deleted", "gpu 2 deleted"]);
    assert.deepEqual(await pods(friend, "Second cluster"), ["Head 1 new", "gpu 2 new"]);
    assert.match((await friend.texts(".peak")).join(), /16 nvidia.com\/gpu That does not fit/);
    await friend.page.context().close();
  },
);

scenario("compares with a pasted live object, and with values under another chart", async (editor, page) => {
  const live = read("tests/e2e/samples/recorded/kubectl-get.yaml");
  await editor.paste(sound);
  await editor.tab("Edit");
  await editor.button("Paste the live object").click();
  await editor.paste(live);
  await editor.shows("Resources are paired by kind, namespace and name");
  await editor.tab("Manifest");
  await editor.paste(sound.replace("name: sound", "name: training\n  namespace: prod"));
  const { changes } = JSON.parse(
    printed(["diff", "old.yaml", "new.yaml", "--format", "json"], {
      "old.yaml": live,
      "new.yaml": await editor.text(),
    }),
  );
  assert.deepEqual((await editor.texts(".outcome h3")).sort(), changes.map(({ summary }) => summary).sort());

  await editor.paste("worker:\n  groupName: cpu\n  replicas: 2\n");
  await page.getByRole("combobox", { name: "Version" }).selectOption("1.1.1");
  await editor.button("Mark the manifest as running").click();
  await editor.shows("The manifest asks for what runs");
  await page.getByRole("combobox", { name: "Version" }).selectOption("1.7.0");
  await editor.shows("Only new Pods get it");
});

scenario("keeps the picture's elements when an edit brings a problem", async (editor) => {
  await editor.paste(sound);
  await editor.tab("Edit");
  await editor.button("Mark the manifest as running").click();
  await editor.shows("Nothing happens.");
  const parts = await editor.panel.locator(".outcome, .frame").elementHandles();
  await editor.type("groupName: workers", "_");
  await editor.shows("New problems");
  assert.deepEqual(await Promise.all(parts.map((part) => part.evaluate((it) => it.isConnected))), [true, true]);
});
