// The reports that CI systems read, on a file whose name and text need escaping in each.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { SaxesParser } from "saxes";
import { commandTest, fixture } from "./support/command.js";

const fromSarif = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));
const Ajv = fromSarif("ajv");
const ajv = new Ajv({ schemaId: "auto", logger: false }).addMetaSchema(
  fromSarif("ajv/lib/refs/json-schema-draft-04.json"),
);
const isSarif = ajv.compile(fromSarif("./schemas/sarif-2.1.0-rtm.5.json"));

const name = 'a <&">,50%: é\n.yaml';
const files = {
  [name]: fixture("sound-gang").replace("zone: west", String.raw`zone: "]]> <b>\n::error::50% [x](y)"`),
  "bounds.yaml": fixture("replica-bounds"),
  "sound.yaml": fixture("sound-cluster"),
  "twice.yaml": fixture("duplicate-key"),
};

commandTest("SARIF is valid, and has rule help and fixes that apply", files, (cli) => {
  const log = JSON.parse(cli.run("check . missing.yaml --format sarif").stdout);
  assert.ok(isSarif(log), ajv.errorsText(isSarif.errors));
  const [{ tool, results, invocations }] = log.runs;
  assert.equal(invocations[0].executionSuccessful, false);
  assert.equal(decodeURIComponent(results[0].locations[0].physicalLocation.artifactLocation.uri), name);
  for (const { ruleId } of results) {
    assert.match(
      tool.driver.rules.find((/** @type {{ id: string }} */ rule) => rule.id === ruleId).help.markdown,
      /Wrong/,
    );
  }
  const [{ deletedRegion, insertedContent }] = results[1].fixes[0].artifactChanges[0].replacements;
  assert.deepEqual(deletedRegion, { startLine: 20, startColumn: 20, endLine: 20, endColumn: 21 });
  assert.equal(insertedContent.text, "2");
});

/** @param {string} xml */
function elements(xml) {
  /** @type {import("saxes").SaxesTagPlain[]} */
  const tags = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => tags.push(tag));
  parser.write(xml).close();
  return tags;
}

commandTest("JUnit is well-formed, and fails what the exit status fails", files, (cli) => {
  const tags = elements(cli.run("check . missing.yaml --format junit").stdout);
  assert.deepEqual({ ...tags[0].attributes }, { name: "rayward", tests: "5", failures: "2", errors: "1" });
  assert.equal(tags[1].attributes.name, name.replace("\n", "\\n"));
  assert.match(tags[3].attributes.message, /\]\]> <b>/);
  assert.equal(elements(cli.run("check --format junit --fail-on warning").stdout)[0].attributes.failures, "3");
});

commandTest("GitHub gets one command per finding, and none from the user's text", files, (cli) => {
  const commands = cli.run("check --format github").stdout.match(/^\s*::.*/gm) ?? [];
  assert.equal(commands.length, 3);
  assert.match(commands[0] ?? "", /^::error title=invalid-group-label-value,file=a <&">%2C50%25%3A é\\n\.yaml,line=/);
  assert.match(
    commands[1],
    /^::error title=min-above-max,file=bounds\.yaml,line=20,endLine=20,col=20,endColumn=20::.*%0Ahelp: /,
  );
  assert.match(commands[2], /^::warning /);
});

commandTest("GitLab's fingerprints differ, and survive moved lines", files, (cli) => {
  /** @returns {{ fingerprint: string, severity: string, location: unknown }[]} */
  const report = () => JSON.parse(cli.run("check --format gitlab").stdout);
  const before = report();
  assert.deepEqual(
    before.map((issue) => issue.severity),
    ["critical", "critical", "minor"],
  );
  assert.equal(new Set(before.map((issue) => issue.fingerprint)).size, 3);
  writeFileSync(cli.path("bounds.yaml"), `\n${files["bounds.yaml"]}`);
  const moved = report()[1];
  assert.deepEqual(moved.location, { path: "bounds.yaml", lines: { begin: 21, end: 21 } });
  assert.equal(moved.fingerprint, before[1].fingerprint);
});

/** @param {string[]} namespaces */
function dump(...namespaces) {
  const item = (/** @type {string} */ namespace) =>
    fixture("replica-bounds")
      .replace(/^metadata:\n/m, `metadata:\n  namespace: ${namespace}\n`)
      .replace(/^(?=.)/gm, "  ");
  return `apiVersion: v1\nkind: List\nitems:\n${namespaces.map((namespace) => `-\n${item(namespace)}`).join("")}`;
}

commandTest("every format names the object and its namespace", {}, (cli) => {
  for (const format of ["human", "sarif", "junit", "github", "gitlab"]) {
    const { stdout } = cli.run(`check - --format ${format}`, { input: dump("team-a", "team-b") });
    assert.match(stdout, /RayCluster\/[\w-]+ in namespace team-a.*RayCluster\/[\w-]+ in namespace team-b/s, format);
  }
});

commandTest("a fingerprint follows the namespace, not the position in a dump", {}, (cli) => {
  /** @param {string} input */
  const fingerprints = (input) =>
    JSON.parse(cli.run("check - --format gitlab", { input }).stdout).map(
      (/** @type {{ fingerprint: string }} */ issue) => issue.fingerprint,
    );
  const [first, second] = fingerprints(dump("team-a", "team-b"));
  assert.notEqual(first, second);
  assert.deepEqual(fingerprints(dump("team-b")), [second]);
});

const badLabels = Array.from({ length: 200 }, (_, index) => `\n    l${index}: a b`).join("");
const crowded = Array.from({ length: 126 }, (_, index) => [
  `a${index}.yaml`,
  fixture("sound-cluster").replace("name: sound", `name: c${index}\n  labels:${badLabels}`),
]);

commandTest(
  "SARIF keeps to what GitHub takes, gravest first, and says what it left out",
  { ...Object.fromEntries(crowded), "z.yaml": fixture("replica-bounds") },
  (cli) => {
    const { stdout, stderr } = cli.run("check --format sarif --rule invalid-metadata-label=warning");
    const [{ results, invocations }] = JSON.parse(stdout).runs;
    assert.deepEqual([results.length, results[0].level], [25_000, "error"]);
    assert.match(stderr, /leaves out 201 warnings/);
    assert.match(invocations[0].toolExecutionNotifications[0].message.text, /leaves out 201 warnings/);
  },
);
