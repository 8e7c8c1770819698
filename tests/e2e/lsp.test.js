// `rayward lsp`, driven by the protocol library that VS Code's client is built on.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { run } from "./support/cli.js";
import { commandTest, fixture } from "./support/command.js";

/** An editor with one document. */
class Client {
  /** @param {import("./support/command.js").Workspace} workspace */
  constructor(workspace) {
    this.server = spawn(workspace.program, ["lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
    this.connection = lsp.createProtocolConnection(this.server.stdout, this.server.stdin);
    this.connection.listen();
    this.textDocument = { uri: pathToFileURL(workspace.path("my clusters/a.yaml")).href };
    this.document = TextDocument.create(this.textDocument.uri, "yaml", 0, "");
  }

  /**
   * Sends a notification, and waits for the diagnostics that answer it.
   * @param {string} method
   * @param {object} params
   * @returns {Promise<lsp.Diagnostic[]>}
   */
  notify(method, params) {
    return new Promise((resolve) => {
      this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (sent) => resolve(sent.diagnostics));
      this.connection.sendNotification(`textDocument/${method}`, { textDocument: this.textDocument, ...params });
    });
  }

  /** @param {string} text */
  type(text) {
    const version = this.document.version + 1;
    TextDocument.update(this.document, [{ text }], version);
    return this.notify("didChange", { textDocument: { ...this.textDocument, version }, contentChanges: [{ text }] });
  }

  /**
   * The place just after some text.
   * @param {string} text
   */
  after(text) {
    const position = this.document.positionAt(this.document.getText().indexOf(text) + text.length);
    return { textDocument: this.textDocument, position };
  }

  /**
   * The text after the first action of a kind.
   * @param {lsp.Range} range
   * @param {string} kind
   */
  async applied(range, kind) {
    const params = { textDocument: this.textDocument, range, context: { diagnostics: [], only: [kind] } };
    const actions = /** @type {lsp.CodeAction[]} */ (
      await this.connection.sendRequest(lsp.CodeActionRequest.type, params)
    );
    return TextDocument.applyEdits(this.document, actions[0].edit?.changes?.[this.textDocument.uri] ?? []);
  }
}

/**
 * @param {string} name
 * @param {(client: Client, workspace: import("./support/command.js").Workspace) => Promise<void>} body
 */
function lspTest(name, body) {
  commandTest(name, { "my clusters/a.yaml": "" }, async (workspace) => {
    const client = new Client(workspace);
    const { connection, server, textDocument } = client;
    try {
      await connection.sendRequest(lsp.InitializeRequest.type, { processId: null, rootUri: null, capabilities: {} });
      await connection.sendNotification(lsp.InitializedNotification.type, {});
      await client.notify("didOpen", { textDocument: { ...textDocument, languageId: "yaml", version: 0, text: "" } });
      await body(client, workspace);
      await connection.sendRequest(lsp.ShutdownRequest.type);
      connection.sendNotification(lsp.ExitNotification.type);
      assert.deepEqual(await once(server, "exit"), [0, null]);
    } finally {
      connection.dispose();
      server.kill();
    }
  });
}

const sound = fixture("sound-cluster");

lspTest("diagnostics follow the text, in UTF-16 units, until it is closed", async (client) => {
  const [first, second] = await client.type(sound.replace("name: sound", "name: a\n  labels: {a: 🚀🚀, b: no good}"));
  assert.deepEqual(
    [first, second].map(({ range }) => client.document.getText(range)),
    ["🚀🚀", "no good"],
  );
  assert.deepEqual([first.code, first.severity], ["invalid-metadata-label", lsp.DiagnosticSeverity.Error]);
  assert.deepEqual(await client.notify("didClose", {}), []);
});

lspTest("a quick fix and fix-all repair the text", async (client) => {
  const windows = sound.replaceAll("\n", "\r\n");
  const [{ range }] = await client.type(windows.replace("minReplicas", "minReplica"));
  assert.equal(await client.applied(range, "quickfix"), windows);
  assert.equal(await client.applied(range, "source.fixAll"), windows);
});

lspTest("a quick fix brings no new error, and mends what it wrote", async (client) => {
  /** @param {string} line */
  const withLine = (line) => sound.replace("- name: head\n", `$&            ${line}\n`);
  const [harmful] = await client.type(withLine("imagePullPolicyy: Sometimes"));
  const params = { textDocument: client.textDocument, range: harmful.range, context: { diagnostics: [] } };
  assert.deepEqual(await client.connection.sendRequest(lsp.CodeActionRequest.type, params), []);
  const [{ range }] = await client.type(withLine("workingdir: 1"));
  assert.equal(await client.applied(range, "quickfix"), withLine('workingDir: "1"'));
});

lspTest("a workload sees its directory, and an open buffer before its file", async (client, workspace) => {
  const secret = "apiVersion: v1\nkind: Secret\nmetadata: {labels: {a: 🚀}, name: model-token}\n";
  const uri = pathToFileURL(workspace.path("my clusters/secret.yaml")).href;
  writeFileSync(workspace.path("my clusters/secret.yaml"), secret);
  const workload = sound.replace("- name: head\n", "$&            envFrom: [{secretRef: {name: model-tokens}}]\n");
  const [{ code, relatedInformation }] = await client.type(workload);
  const location = relatedInformation?.[0].location;
  assert.deepEqual([code, location?.uri], ["misspelt-reference", uri]);
  assert.equal(TextDocument.create(uri, "yaml", 0, secret).getText(location?.range), "model-token");

  const republished = new Promise((resolve) => {
    client.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (sent) => {
      if (sent.uri === client.textDocument.uri) resolve(sent.diagnostics);
    });
  });
  const textDocument = { uri, languageId: "yaml", version: 0, text: secret.replace("token", "tokens") };
  client.connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
  assert.deepEqual(await republished, []);
});

lspTest("it completes and explains fields", async (client) => {
  await client.type(sound.replace("maxReplicas: 4", "maxRep"));
  const items = await client.connection.sendRequest(lsp.CompletionRequest.type, client.after("maxRep"));
  const edit = /** @type {lsp.CompletionItem[]} */ (items).find((item) => item.label === "maxReplicas")?.textEdit;
  assert.match(TextDocument.applyEdits(client.document, [/** @type {lsp.TextEdit} */ (edit)]), /^ {6}maxReplicas: *$/m);
  await client.type(sound);
  const hover = await client.connection.sendRequest(lsp.HoverRequest.type, client.after("minRep"));
  assert.equal(client.document.getText(hover?.range), "minReplicas");
});

lspTest("it completes and explains the arguments of a builder inside serveConfigV2", async (client) => {
  const service = [
    "apiVersion: ray.io/v1",
    "kind: RayService",
    "spec:",
    "  serveConfigV2: |",
    "    applications:",
    "      - import_path: ray.serve.llm:build_openai_app",
    "        args:",
    "          llm_configs:",
    "            - engine_kw",
  ].join("\n");
  await client.type(service);
  const items = await client.connection.sendRequest(lsp.CompletionRequest.type, client.after("engine_kw"));
  const edit = /** @type {lsp.CompletionItem[]} */ (items).find((item) => item.label === "engine_kwargs")?.textEdit;
  const edited = TextDocument.applyEdits(client.document, [/** @type {lsp.TextEdit} */ (edit)]);
  assert.equal(edited, `${service}args:\n${" ".repeat(16)}`);
  const hover = await client.connection.sendRequest(lsp.HoverRequest.type, client.after("llm_con"));
  assert.equal(client.document.getText(hover?.range), "llm_configs");
  assert.match(JSON.stringify(hover?.contents), /The models to serve/);
});

lspTest("it stays quiet on other YAML", async (client) => {
  const deployment = "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 1\n";
  for (const text of [deployment, "on: push\njobs:\n  replicas: [\n", "replicas: 1\n"]) {
    assert.deepEqual(await client.type(text), []);
    assert.equal(await client.connection.sendRequest(lsp.CompletionRequest.type, client.after("repl")), null);
    assert.equal(await client.connection.sendRequest(lsp.HoverRequest.type, client.after("repl")), null);
  }
  assert.deepEqual(await client.type(fixture("bad-helm-template")), []);
});

lspTest("it follows rayward.yaml as that is saved", async (client, workspace) => {
  /** @param {string} config */
  const under = (config) => {
    writeFileSync(workspace.path("rayward.yaml"), config);
    return client.notify("didSave", {});
  };
  await client.type(fixture("replica-bounds"));
  assert.equal((await under("rules: {min-above-max: warning}"))[0].severity, lsp.DiagnosticSeverity.Warning);
  assert.deepEqual(await under("exclude: [my clusters/]"), []);
  assert.match(String((await under("kubray: 1.8"))[0].message), /did you mean `kuberay`/);
});

lspTest("a request that it cannot answer does not end it", async (client) => {
  const { connection, textDocument } = client;
  await assert.rejects(connection.sendRequest("textDocument/rename", {}), { code: lsp.ErrorCodes.MethodNotFound });
  await assert.rejects(connection.sendRequest("textDocument/hover", {}), { code: lsp.ErrorCodes.InvalidParams });
  await client.type(`# é🚀\n${sound}`);
  for (const position of [lsp.Position.create(0, 4), lsp.Position.create(0, 2 ** 31 - 1), lsp.Position.create(99, 9)]) {
    assert.equal(await connection.sendRequest(lsp.HoverRequest.type, { textDocument, position }), null);
  }
});

lspTest("half a surrogate pair is checked like any other character", async (client) => {
  const [{ range }] = await client.type(
    sound.replace("name: sound", 'name: a\n  labels: {a: "\ud800🚀\udc00"} # \\ud800'),
  );
  assert.equal(client.document.getText(range), '"\ud800🚀\udc00"');
});

lspTest("it names the object where a file has several, as inert text", async (client) => {
  const other = sound.replace("name: sound", 'name: a\n  namespace: "\\u202e##[a]"');
  const [{ message }] = await client.type(`${sound}---\n${other}`);
  assert.match(String(message), /\nobject: RayCluster\/a in namespace \\u\{202e\}##\\u\{5b\}a\]/);
});

commandTest("it answers what is malformed, and goes on", {}, (cli) => {
  /** @param {string} body One byte for each character. */
  const frame = (body) => `Content-Length: ${body.length}\r\n\r\n${body}`;
  const malformed = ["{", "", "[]", '{"id":1,"method":2}', '{"id":1.5,"method":"a"}', "\xff\\", "[".repeat(999)];
  const stream = [
    ...malformed.map(frame),
    "no header\n\r\nContent-Length: many\r\n\r\n{}",
    'Content-Length: 1\r\n\r\n{"cut":"short"}',
    frame('{"method":"textDocument/didOpen","params":1}'),
    frame('{"id":2,"method":"shutdown"}'),
    frame('{"method":"exit"}'),
  ];
  const { status, stdout } = run(cli.program, ["lsp"], { input: Buffer.from(stream.join(""), "latin1") });
  const answers = stdout
    .split(/Content-Length: \d+\r\n\r\n/)
    .slice(1)
    .map((body) => JSON.parse(body));
  const { ParseError, InvalidRequest } = lsp.ErrorCodes;
  assert.deepEqual(
    answers.map(({ id, error }) => [id, error?.code]),
    [
      [null, ParseError],
      [null, ParseError],
      [null, InvalidRequest],
      [1, InvalidRequest],
      [1.5, InvalidRequest],
      [null, ParseError],
      [null, ParseError],
      [null, ParseError],
      [2, undefined],
    ],
  );
  assert.equal(status, 0);
});

lspTest("chart values are checked, fixed and completed", async (client) => {
  const values = "head:\n  enableInTreeAutoscaling: true\nworker:\n  nodeselector: {pool: a}\n";
  const found = (await client.type(values)).find(({ code }) => code === "unread-chart-value");
  assert.ok(found);
  assert.equal(await client.applied(found.range, "quickfix"), values.replace("nodeselector", "nodeSelector"));
  await client.type(`${values}  maxRep`);
  const items = await client.connection.sendRequest(lsp.CompletionRequest.type, client.after("maxRep"));
  assert.ok(items.some(({ label }) => label === "maxReplicas"));
});

lspTest("the baseline and failOn of rayward.yaml hold in the editor too", async (client, workspace) => {
  const known = fixture("replica-bounds");
  writeFileSync(workspace.path("my clusters/a.yaml"), known);
  writeFileSync(workspace.path("rayward.yaml"), "baseline: known.json\nfailOn: warning\n");
  assert.equal(workspace.run("check --update-baseline").status, 0);
  assert.deepEqual(await client.type(`# moved\n${known}`), []);
  const [only, ...rest] = await client.type(`kind: RayCluster\n${known}`);
  assert.deepEqual([only.code, only.severity, rest], ["duplicate-key", lsp.DiagnosticSeverity.Error, []]);
});

/** The messages that the server answers to some, which all wait for it from the start. */
function answersTo(workspace, messages) {
  const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  const input = messages.map((message) => frame(JSON.stringify({ jsonrpc: "2.0", ...message }))).join("");
  const { stdout } = workspace.run("lsp", { input });
  return stdout
    .split(/Content-Length: \d+\r\n\r\n/)
    .slice(1)
    .map((body) => JSON.parse(body));
}

commandTest("of queued changes only the last is checked, under the client's spelling of its URI", {}, (workspace) => {
  const textDocument = { uri: "file:///nowhere/[é] 100%/a%20b.yaml", version: 0 };
  const change = (text) => ({ method: "textDocument/didChange", params: { textDocument, contentChanges: [{ text }] } });
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  const [published, actions, ...rest] = answersTo(workspace, [
    ...Array(5).fill(change(sound)),
    change(fixture("replica-bounds")),
    { id: 1, method: "textDocument/codeAction", params: { textDocument, range, context: { diagnostics: [] } } },
  ]);
  assert.equal(published.params.uri, textDocument.uri);
  assert.equal(published.params.diagnostics[0].code, "min-above-max");
  assert.deepEqual(Object.keys(actions.result[0].edit.changes), [textDocument.uri]);
  assert.deepEqual(rest, []);
});
