//! What the core knows of a document, in the protocol's types.

use std::collections::HashMap;

use lsp_types as lsp;
use lsp_types::{
    CodeActionKind, CompletionItemKind, DiagnosticSeverity, Position, Range, TextEdit,
};
use rayward_core::assist::{self, CompletionKind};
use rayward_core::finding::Severity;
use rayward_core::inert::printable;
use rayward_core::report::{
    Diagnostic, Fixed, Fixes, Lines, Note, Texts, fix_one, fix_only, fix_sources,
};
use rayward_core::tree::Span;

use super::document::Document;
use super::workspace::Workspace;

const SOURCE: &str = "rayward";
pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.rayward");
/// To vet a fix takes two checks of the document, and a selection may hold thousands of findings.
const MOST_QUICK_FIXES: usize = 20;

/// The answers about one document.
pub struct Features<'a> {
    workspace: &'a Workspace<'a>,
    document: &'a Document,
    lines: Lines<'a>,
}

impl<'a> Features<'a> {
    pub fn new(workspace: &'a Workspace<'a>, document: &'a Document) -> Self {
        Self {
            workspace,
            document,
            lines: Lines::new(&document.text),
        }
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        if let Some(cause) = self.document.bad_settings() {
            return vec![lsp::Diagnostic {
                severity: Some(DiagnosticSeverity::ERROR),
                source: Some(SOURCE.into()),
                message: format!("this file is not checked: {}", printable(cause)),
                ..Default::default()
            }];
        }
        self.document
            .findings
            .iter()
            .map(|finding| self.diagnostic(finding))
            .collect()
    }

    fn diagnostic(&self, finding: &Diagnostic) -> lsp::Diagnostic {
        let mut message = printable(&finding.message);
        // An editor's list of problems names only the file, which says too little if that holds
        // several objects.
        if self.document.analysis.items.len() > 1
            && let Some(name) = finding.full_object_name()
        {
            message += &format!("\nobject: {}", printable(&name));
        }
        if let Some(help) = &finding.help {
            message += &format!("\nhelp: {}", printable(help));
        }
        let related = finding.related.iter().filter_map(|note| {
            Some(lsp::DiagnosticRelatedInformation {
                location: self.location(note)?,
                message: printable(&note.message),
            })
        });
        // What would fail the check in CI shows as an error here.
        let fails = self.document.gate().fail_on.covers(finding.severity);
        let severity = if fails {
            Severity::Error
        } else {
            finding.severity
        };
        lsp::Diagnostic {
            range: self.range(finding.region.span),
            severity: Some(match severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(lsp::NumberOrString::String(finding.rule.into())),
            source: Some(SOURCE.into()),
            message,
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }

    /// `None` if the note's file is gone.
    fn location(&self, note: &Note) -> Option<lsp::Location> {
        let Some(file) = &note.file else {
            return Some(lsp::Location::new(
                self.document.uri.clone(),
                self.range(note.region.span),
            ));
        };
        // A region counts characters, and only the text tells how many UTF-16 units they take.
        let (uri, text) = self.workspace.other_file(file)?;
        Some(lsp::Location::new(
            uri,
            range_in(&Lines::new(&text), note.region.span),
        ))
    }

    /// The fixes of the findings on the lines of `range`, and one action for all safe fixes, of the
    /// kinds asked for.
    pub fn actions(&self, range: Range, only: Option<&[CodeActionKind]>) -> Vec<lsp::CodeAction> {
        // Kinds form a tree, so `source` asks for `source.fixAll.rayward` too.
        let is_wanted = |kind: CodeActionKind| {
            only.is_none_or(|only| {
                only.iter()
                    .any(|asked| kind.as_str().starts_with(asked.as_str()))
            })
        };
        let mut actions = Vec::new();
        if is_wanted(CodeActionKind::QUICKFIX) {
            let fixable = self
                .document
                .findings
                .iter()
                .filter(|finding| finding.fix.is_some());
            let selected = fixable.filter(|finding| {
                let own = self.range(finding.region.span);
                own.start.line <= range.end.line && range.start.line <= own.end.line
            });
            actions.extend(
                selected
                    .take(MOST_QUICK_FIXES)
                    .filter_map(|finding| self.quick_fix(finding)),
            );
        }
        if is_wanted(FIX_ALL) {
            actions.extend(self.fix_all());
        }
        actions
    }

    /// `None` if the fix would bring a new error.
    fn quick_fix(&self, finding: &Diagnostic) -> Option<lsp::CodeAction> {
        let repair = finding.fix.as_ref()?;
        let fixed = if finding.rendered_by.is_empty() {
            fix_one(
                self.document.as_input(),
                self.document.surroundings(),
                finding,
            )?
        } else {
            let is_it =
                |it: &Diagnostic| it.rule == finding.rule && it.region.span == finding.region.span;
            let unchanged = Fixed::unchanged(&self.document.text);
            Some(self.fix_values(unchanged, Fixes::All, &is_it)?).filter(|it| it.applied > 0)?
        };
        let edits = if fixed.applied == 1 {
            let edits = repair.edits.iter();
            edits
                .map(|edit| TextEdit::new(self.range(edit.region.span), edit.text.clone()))
                .collect()
        } else {
            vec![self.replace_all(fixed.text)?]
        };
        Some(lsp::CodeAction {
            diagnostics: Some(vec![self.diagnostic(finding)]),
            is_preferred: Some(repair.safe),
            ..self.action(&repair.title, CodeActionKind::QUICKFIX, edits)
        })
    }

    /// Adds the wanted fixes of the document's releases, unless they would bring a new error.
    fn fix_values(
        &self,
        fixed: Fixed,
        which: Fixes,
        wanted: &dyn Fn(&Diagnostic) -> bool,
    ) -> Option<Fixed> {
        let document = self.document;
        let name = document.as_input().name;
        let check = |texts: &Texts| {
            let text = &texts.get(name)?.text;
            Some(
                document
                    .releases
                    .check(self.workspace.host(), document, text),
            )
        };
        let texts = Texts::from([(name.to_owned(), fixed)]);
        fix_sources(texts, which, wanted, &check).remove(name)
    }

    fn fix_all(&self) -> Option<lsp::CodeAction> {
        let mut repairs = self
            .document
            .findings
            .iter()
            .filter_map(|finding| finding.fix.as_ref());
        if !repairs.any(|repair| repair.safe) {
            return None;
        }
        let document = self.document;
        let fixed = fix_only(
            document.as_input(),
            document.surroundings(),
            Fixes::Safe,
            &|_, finding| !document.is_baselined(finding.rule.name, &finding.place.to_string()),
        );
        let is_new = |finding: &Diagnostic| !document.is_baselined(finding.rule, &finding.path);
        let fixed = self.fix_values(fixed, Fixes::Safe, &is_new)?;
        if fixed.applied == 0 {
            return None;
        }
        let edit = self.replace_all(fixed.text)?;
        Some(self.action("Apply rayward's safe fixes", FIX_ALL, vec![edit]))
    }

    fn replace_all(&self, new_text: String) -> Option<TextEdit> {
        let text = &self.document.text;
        // This stands for text that could not be decoded, which replacing the whole document would
        // destroy.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        Some(TextEdit::new(self.range((0..text.len()).into()), new_text))
    }

    fn action(&self, title: &str, kind: CodeActionKind, edits: Vec<TextEdit>) -> lsp::CodeAction {
        lsp::CodeAction {
            title: printable(title),
            kind: Some(kind),
            edit: Some(lsp::WorkspaceEdit::new(HashMap::from([(
                self.document.uri.clone(),
                edits,
            )]))),
            ..Default::default()
        }
    }

    pub fn completions(&self, position: Position) -> Vec<lsp::CompletionItem> {
        let text = &self.document.text;
        let offset = self.offset(position);
        let settings = self.document.settings();
        let values = self.document.releases.values();
        let found = values
            .map(|values| values.complete(text, offset, settings))
            .find(|found| !found.items.is_empty())
            .unwrap_or_else(|| assist::complete(text, offset, settings));
        let range = self.range(found.span);
        let ranked = found.items.into_iter().enumerate();
        let items = ranked.map(|(rank, item)| lsp::CompletionItem {
            label: item.label,
            kind: Some(match item.kind {
                CompletionKind::Field | CompletionKind::Label => CompletionItemKind::FIELD,
                CompletionKind::Flag => CompletionItemKind::PROPERTY,
                CompletionKind::Value => CompletionItemKind::VALUE,
                CompletionKind::Snippet => CompletionItemKind::SNIPPET,
            }),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: (!item.doc.is_empty())
                .then(|| lsp::Documentation::MarkupContent(markdown(item.doc))),
            // Without this, an editor sorts by label.
            sort_text: Some(format!("{rank:04}")),
            // The core has indented the text already.
            insert_text_mode: Some(lsp::InsertTextMode::AS_IS),
            text_edit: Some(TextEdit::new(range, item.insert).into()),
            ..Default::default()
        });
        items.collect()
    }

    pub fn hover(&self, position: Position) -> Option<lsp::Hover> {
        let document = self.document;
        let text = &document.text;
        let offset = self.offset(position);
        let settings = document.settings();
        let mut values = document.releases.values();
        let hover = values
            .find_map(|values| values.hover(text, offset, settings))
            .or_else(|| assist::hover(text, offset, &document.analysis, settings))?;
        Some(lsp::Hover {
            contents: lsp::HoverContents::Markup(markdown(hover.text)),
            range: Some(self.range(hover.span)),
        })
    }

    fn range(&self, span: Span) -> Range {
        range_in(&self.lines, span)
    }

    fn offset(&self, position: Position) -> usize {
        self.lines
            .byte_at_utf16_position(position.line as usize, position.character as usize)
    }
}

fn range_in(lines: &Lines<'_>, span: Span) -> Range {
    let position = |offset| {
        let (line, column) = lines.utf16_position(offset);
        Position::new(line as u32, column as u32)
    };
    Range::new(position(span.start), position(span.end))
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent {
        kind: lsp::MarkupKind::Markdown,
        value,
    }
}
