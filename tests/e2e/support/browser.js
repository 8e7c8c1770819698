// The built editor in a real browser, served from a sub-path on loopback.

import { readFileSync } from "node:fs";
import { context } from "esbuild";
import { chromium } from "playwright-core";
import { root } from "./cli.js";

export const read = (path) => readFileSync(root + path, "utf8");

/** The tabs that every Kubernetes resource has. */
export const TABS = [
  "Pods",
  "Edit",
  "Labels",
  "Task groups",
  "ray start",
  "Objects",
  "Diff",
  "Plan",
  "Admission",
  "Terminal",
];

/** Serves dist/ on loopback. */
export async function serve() {
  const server = await context({});
  const { port } = await server.serve({ host: "127.0.0.1", port: 0, servedir: `${root}dist` });
  return { url: `http://127.0.0.1:${port}/web/`, close: () => server.dispose() };
}

/** Starts a server and a browser. `open` gives a page in a profile of its own. */
export async function launch() {
  const { url, close } = await serve();
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

  async function open({ fragment = "", before, ...options } = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const profile = await browser.newContext({ viewport: { width: 1440, height: 900 }, permissions, ...options });
    const editor = new Editor(await profile.newPage(), url);
    if (before) await editor.page.addInitScript(before);
    await editor.page.goto(url + fragment);
    await editor.settled();
    return editor;
  }

  return { url, browser, open, close: () => Promise.all([browser.close(), close()]) };
}

/** Brings up each screen in turn, and yields its name. */
export async function* screens(editor) {
  await editor.endOf("ray.io/accelerator-type");
  for (const tab of TABS) {
    await editor.tab(tab);
    yield tab.toLowerCase().replace(" ", "-");
  }
  await editor.tab("Edit");
  await editor.button("Fix all").click();
  await editor.button("Dismiss").click();
  await editor.button("Mark the manifest as running").click();
  await editor.type("team: research", "ers");
  yield "stale";
  await editor.visit("#example=tour");
  for (const [button, name] of [
    ["Preview", "fixes"],
    ["Examples", "gallery"],
  ]) {
    await editor.dialog(button);
    yield name;
    if (name === "gallery") {
      await editor.page.locator(".draft").last().scrollIntoViewIfNeeded();
      yield "drafts";
    }
    await editor.button("Close").click();
  }
  await editor.tab("Pods");
  await editor.type("team: research", ": oops");
  yield "broken";
  for (const example of ["serve", "kueue", "pools", "quotas"]) {
    await editor.visit(`#example=${example}`);
    yield example;
  }
  await editor.button("Maximum").click();
  yield "quotas-at-maximum";
  await editor.visit("#example=chart-values");
  await editor.tab("RayCluster");
  yield "chart-values";
  for (const example of ["second-cluster", "neighbours", "spread", "two-gangs", "fallback", "subnet-id"]) {
    await editor.visit(`#example=${example}`);
    yield example;
  }
  await editor.tab("Requests");
  await editor.button(/^SubnetId .*overwritten/).click();
  yield "requests";
  await editor.dialog("Examples");
  await editor.button("Start empty").click();
  await editor.shows("Paste a manifest");
  yield "empty";
  await editor.visit("#example=production");
  await editor.tab("Settings");
  await editor.page.getByRole("checkbox").check();
  await editor.settled();
  yield "settings";
  await editor.tab("Manifest");
  const other = await editor.anotherTab();
  await other.type("kind: RayCluster", " # newer");
  await other.page.close();
  await editor.shows("Changed in another tab");
  yield "another-tab";
}

/** What a user can do and see. */
class Editor {
  /** Exceptions, console errors (a breach of the content security policy is one) and requests to other places. */
  faults = [];

  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.code = page.locator(".cm-content");
    this.settingsBox = page.getByRole("textbox", { name: "rayward.yaml" });
    this.problems = page.getByRole("region", { name: "Problems" });
    this.panel = page.getByRole("region", { name: "Results" }).getByRole("tabpanel");
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || this.faults.push(`request to ${request.url()}`));
  }

  /** Opens the editor once more in the same profile. The faults of that tab count as this one's. */
  async anotherTab() {
    const other = new Editor(await this.page.context().newPage(), this.url);
    other.faults = this.faults;
    await other.page.goto(this.url);
    await other.settled();
    return other;
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  async tab(name) {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** Opens a dialog. */
  async dialog(button) {
    await this.button(button).click();
    await this.page.getByRole("dialog").waitFor();
  }

  /** Waits until the page says something. */
  shows(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  /** Waits for a message. */
  says(text) {
    return this.shows(text, this.page.getByRole("alert"));
  }

  /** The words in each element that matches. Those of two neighbouring elements get one space between them. */
  texts(selector, within = this.page) {
    return within.locator(selector).evaluateAll((elements) => {
      const words = (node) =>
        node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(words).join(" ");
      return elements.map((element) => words(element).replace(/\s+/g, " ").trim());
    });
  }

  /** The counts that are announced to a screen reader. */
  async verdict() {
    return (await this.texts("[role=status]", this.problems)).join();
  }

  /** Waits until the latest change has been checked. */
  async settled() {
    await this.page.locator(".output[aria-busy=false]").waitFor();
  }

  /** Follows a link while the page is open. */
  async visit(fragment) {
    const follow = (fragment) =>
      new Promise((followed) => {
        addEventListener("hashchange", () => setTimeout(followed), { once: true });
        location.hash = fragment;
      });
    await this.page.evaluate(follow, fragment);
    await this.settled();
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.code.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press(text ? "ControlOrMeta+v" : "Delete");
    await this.settled();
  }

  /** Puts the cursor at the end of the first line on screen that holds `text`. */
  async endOf(text) {
    await this.page.locator(".cm-line", { hasText: text }).first().click();
    await this.page.keyboard.press("End");
  }

  /** Types at the end of that line. */
  async type(line, text) {
    await this.endOf(line);
    await this.page.keyboard.type(text);
    await this.settled();
  }

  /** The file that a button saves. */
  async downloaded(name) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.button(name).click()]);
    return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
  }

  /** What a button puts on the clipboard. */
  async copied(name) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.button(name).click();
    await this.says(/copied/i);
    await this.button("Dismiss").click();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The whole document. CodeMirror draws only the lines in view. */
  text() {
    return this.copied("Copy the text");
  }

  /** The selected text, once the code editor has the focus. */
  async selection() {
    await this.page.locator(".cm-focused").waitFor();
    return this.code.evaluate((code) => code.getRootNode().getSelection().toString());
  }

  /** Opens each stored draft in a fresh tab, newest first, and returns what `look` finds there. */
  async inEachDraft(look = (tab) => tab.text()) {
    const tab = await this.anotherTab();
    const count = await tab.page.evaluate(
      () => Object.keys(localStorage).filter((key) => /\.draft\./.test(key)).length,
    );
    const found = [];
    for (let index = 0; index < count; index++) {
      await tab.dialog("Examples");
      await tab.page.locator(".draft").nth(index).click();
      await tab.page.getByRole("dialog").waitFor({ state: "detached" });
      found.push(await look(tab));
    }
    await tab.page.close();
    return found;
  }

  async example(title) {
    await this.dialog("Examples");
    await this.page.getByRole("dialog").getByRole("button", { name: title }).first().click();
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
    await this.settled();
  }
}
