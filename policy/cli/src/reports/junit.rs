//! `--format junit`: a suite per file, and a case per finding. A file without findings is one case
//! that passes.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use rayward_core::report::{Diagnostic, Region};

use super::full_message;
use crate::check::{Checked, Run};
use crate::terminal::{Output, printable};

type Xml<'a> = Writer<&'a mut dyn io::Write>;

/// What a suite, or the whole report, says of its cases.
#[derive(Clone, Copy)]
struct Counts {
    tests: usize,
    failures: usize,
    /// The files that could not be read.
    errors: usize,
}

impl Counts {
    fn of(run: &Run, files: &[Checked], errors: usize) -> Self {
        let cases: usize = files.iter().map(|file| file.findings.len().max(1)).sum();
        let failures_in = |file: &Checked| {
            let findings = file.findings.iter();
            findings.filter(|it| run.is_failed_by(file, it)).count()
        };
        Self {
            tests: cases + errors,
            failures: files.iter().map(failures_in).sum(),
            errors,
        }
    }
}

pub fn write(out: &mut Output, run: &Run) -> io::Result<()> {
    let mut xml: Xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let counts = Counts::of(run, &run.files, run.failures.len());
    write_counted(&mut xml, "testsuites", "rayward", counts, |xml| {
        for file in &run.files {
            write_suite(xml, run, file)?;
        }
        for failure in &run.failures {
            write_unreadable_file(xml, &printable(failure))?;
        }
        Ok(())
    })?;
    writeln!(xml.into_inner())
}

fn write_counted<'a>(
    xml: &mut Xml<'a>,
    tag: &str,
    name: &str,
    counts: Counts,
    content: impl FnOnce(&mut Xml<'a>) -> io::Result<()>,
) -> io::Result<()> {
    let attributes = [
        ("name", name),
        ("tests", &counts.tests.to_string()),
        ("failures", &counts.failures.to_string()),
        ("errors", &counts.errors.to_string()),
    ];
    xml.create_element(tag)
        .with_attributes(attributes)
        .write_inner_content(content)?;
    Ok(())
}

fn write_suite(xml: &mut Xml, run: &Run, file: &Checked) -> io::Result<()> {
    let name = printable(&file.name);
    let counts = Counts::of(run, std::slice::from_ref(file), 0);
    write_counted(xml, "testsuite", &name, counts, |xml| {
        if file.findings.is_empty() {
            xml.create_element("testcase")
                .with_attributes([("name", "rayward"), ("classname", &name)])
                .write_empty()?;
        }
        for finding in &file.findings {
            write_case(xml, &name, finding, run.is_failed_by(file, finding))?;
        }
        Ok(())
    })
}

fn write_case(xml: &mut Xml, file: &str, finding: &Diagnostic, is_failure: bool) -> io::Result<()> {
    let Region { line, column, .. } = finding.region;
    let message = full_message(finding);
    let severity = finding.severity.name();
    let text = format!("{file}:{line}:{column}: {severity}: {}", message.join("\n"));
    let name = format!("{} at {line}:{column}", finding.rule);
    let attributes = [
        ("name", name.as_str()),
        ("classname", file),
        ("file", file),
        ("line", &line.to_string()),
    ];
    let body = |xml: &mut Xml| {
        // JUnit has no warnings, so a milder finding is the output of a case that passes.
        let element = if is_failure {
            xml.create_element("failure")
                .with_attributes([("type", severity), ("message", &message[0])])
        } else {
            xml.create_element("system-out")
        };
        element.write_text_content(BytesText::new(&text))?;
        Ok(())
    };
    xml.create_element("testcase")
        .with_attributes(attributes)
        .write_inner_content(body)?;
    Ok(())
}

fn write_unreadable_file(xml: &mut Xml, failure: &str) -> io::Result<()> {
    let error = |xml: &mut Xml| {
        xml.create_element("error")
            .with_attribute(("message", failure))
            .write_empty()?;
        Ok(())
    };
    let counts = Counts {
        tests: 1,
        failures: 0,
        errors: 1,
    };
    write_counted(xml, "testsuite", "rayward", counts, |xml| {
        xml.create_element("testcase")
            .with_attributes([("name", failure), ("classname", "rayward")])
            .write_inner_content(error)?;
        Ok(())
    })
}
