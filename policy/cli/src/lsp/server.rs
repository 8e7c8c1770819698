//! The loop over messages.

use std::collections::BTreeMap;
use std::io::BufReader;

use anyhow::{Context, Result};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types as lsp;
use serde::Serialize;
use serde_json::{Value as Json, from_value, json};

use super::features::{self, Features};
use super::transport::{self, Incoming};
use super::uri::Spellings;
use super::workspace::Workspace;
use crate::config::SettingsArgs;
use crate::host::{Host, Stdin};
use crate::terminal;

/// More than a pipe holds, so that each read takes all that the client has queued.
const BUFFER_BYTES: usize = 1 << 20;

struct Server<'a> {
    host: &'a dyn Host,
    workspace: Workspace<'a>,
    spellings: Spellings,
    /// The newest text of each document that has changed since it was checked, by its URI.
    changed: BTreeMap<String, (lsp::Uri, String)>,
    is_shut_down: bool,
}

/// Answers until the client leaves, and says whether it asked for a shutdown first.
pub fn serve(host: &dyn Host, flags: &SettingsArgs) -> Result<bool> {
    let mut server = Server {
        host,
        workspace: Workspace::new(host, flags),
        spellings: Spellings::default(),
        changed: BTreeMap::new(),
        is_shut_down: false,
    };
    let mut input = BufReader::with_capacity(BUFFER_BYTES, Stdin(host));
    while let Some(incoming) =
        transport::read(&mut input).context("cannot read the client's message")?
    {
        match incoming {
            Incoming::Malformed(refusal) => server.send(&refusal)?,
            Incoming::Message(Message::Request(request)) => {
                server.check_changed()?;
                let response = server.respond(request);
                server.send(&response)?;
            }
            Incoming::Message(Message::Notification(notification)) => {
                if notification.method == "exit" {
                    break;
                }
                // The protocol has no way to refuse a notification.
                if let Err(error) = server.handle_notification(notification) {
                    terminal::complain(host, &error);
                }
            }
            Incoming::Message(Message::Response(_)) => {}
        }
        // While more has arrived already, a newer text may be among it.
        if input.buffer().trim_ascii().is_empty() {
            server.check_changed()?;
        }
    }
    Ok(server.is_shut_down)
}

impl Server<'_> {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let params = self.spellings.receive(params);
        let refuse = |code: ErrorCode, why: String| Response::new_err(id.clone(), code as i32, why);
        if self.is_shut_down {
            return refuse(ErrorCode::InvalidRequest, "the server is shut down".into());
        }
        let result = match method.as_str() {
            "initialize" => Ok(introduction()),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Json::Null)
            }
            "textDocument/hover" => self.at_position(params, |features, at| features.hover(at)),
            "textDocument/completion" => {
                self.at_position(params, |features, at| features.completions(at))
            }
            "textDocument/codeAction" => self.code_actions(params),
            _ => {
                let why = format!("rayward does not answer {}", terminal::printable(&method));
                return refuse(ErrorCode::MethodNotFound, why);
            }
        };
        match result {
            Ok(result) => Response::new_ok(id, result),
            Err(error) => refuse(ErrorCode::InvalidParams, error.to_string()),
        }
    }

    fn at_position<T: Serialize>(
        &self,
        params: Json,
        feature: fn(&Features<'_>, lsp::Position) -> T,
    ) -> serde_json::Result<Json> {
        let params: lsp::TextDocumentPositionParams = from_value(params)?;
        let document = self.workspace.get(&params.text_document.uri);
        let Some(document) = document.filter(|it| it.is_ours() || it.has_values()) else {
            return Ok(Json::Null);
        };
        let features = Features::new(&self.workspace, document);
        Ok(json!(feature(&features, params.position)))
    }

    fn code_actions(&self, params: Json) -> serde_json::Result<Json> {
        let params: lsp::CodeActionParams = from_value(params)?;
        let Some(document) = self.workspace.get(&params.text_document.uri) else {
            return Ok(Json::Null);
        };
        let features = Features::new(&self.workspace, document);
        let actions = features.actions(params.range, params.context.only.as_deref());
        Ok(json!(actions))
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) -> Result<()> {
        let params = self.spellings.receive(params);
        if method != "textDocument/didChange" && !method.starts_with("$/") {
            self.check_changed()?;
        }
        match method.as_str() {
            "textDocument/didOpen" => {
                let params: lsp::DidOpenTextDocumentParams = from_value(params)?;
                // Not every editor tells of files that other programs change.
                self.workspace.forget_disk();
                self.change(params.text_document.uri, params.text_document.text)
            }
            "textDocument/didChange" => {
                let mut params: lsp::DidChangeTextDocumentParams = from_value(params)?;
                // Each change holds the whole text, so only the last one counts.
                if let Some(change) = params.content_changes.pop() {
                    let uri = params.text_document.uri;
                    self.changed.insert(uri.to_string(), (uri, change.text));
                }
                Ok(())
            }
            // What was saved may be the `rayward.yaml`, the kustomization or the cluster of any
            // open document.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.forget_disk();
                let open = self
                    .workspace
                    .documents()
                    .map(|document| document.uri.clone());
                self.check_again(open.collect())
            }
            "textDocument/didClose" => {
                let params: lsp::DidCloseTextDocumentParams = from_value(params)?;
                let uri = params.text_document.uri;
                self.workspace.close(&uri);
                self.publish(&uri)?;
                self.check_again(self.workspace.dependants(&uri))
            }
            _ => Ok(()),
        }
    }

    fn check_changed(&mut self) -> Result<()> {
        for (uri, text) in std::mem::take(&mut self.changed).into_values() {
            self.change(uri, text)?;
        }
        Ok(())
    }

    fn change(&mut self, uri: lsp::Uri, text: String) -> Result<()> {
        self.workspace.update(uri.clone(), text);
        self.publish(&uri)?;
        self.check_again(self.workspace.dependants(&uri))
    }

    fn check_again(&mut self, uris: Vec<lsp::Uri>) -> Result<()> {
        for uri in uris {
            let Some(document) = self.workspace.get(&uri) else {
                continue;
            };
            self.workspace.update(uri.clone(), document.text.clone());
            self.publish(&uri)?;
        }
        Ok(())
    }

    /// Sends the diagnostics of a document. One that is closed has none.
    fn publish(&self, uri: &lsp::Uri) -> Result<()> {
        let diagnostics = match self.workspace.get(uri) {
            Some(document) => Features::new(&self.workspace, document).diagnostics(),
            None => Vec::new(),
        };
        let params = lsp::PublishDiagnosticsParams::new(uri.clone(), diagnostics, None);
        self.send(&Notification::new(
            "textDocument/publishDiagnostics".into(),
            params,
        ))
    }

    fn send(&self, message: &impl Serialize) -> Result<()> {
        let mut message = serde_json::to_value(message)?;
        self.spellings.restore(&mut message);
        terminal::print(self.host, |out| transport::write(out, message))
    }
}

fn introduction() -> Json {
    json!({
        "serverInfo": {"name": "rayward", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true},
            "hoverProvider": true,
            "completionProvider": {},
            "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QUICKFIX, features::FIX_ALL]},
        },
    })
}
