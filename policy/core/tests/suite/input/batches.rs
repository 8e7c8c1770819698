//! A text that is cut into batches has the same objects, at the same places.

use rayward_core::tree::{Lines, Node, Offset};
use rayward_core::yaml::{self, Batch, Cutter};
use serde_json::{Value as Json, json};

const OBJECTS: usize = 2500;

fn object(number: usize) -> Json {
    let script = "- a\n# \"items\": [{\n---\\";
    json!({"kind": "ConfigMap", "metadata": {"name": format!("é{number}")}, "data": {"a": script}})
}

fn list() -> Json {
    let items: Vec<Json> = (0..OBJECTS).map(object).collect();
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {}})
}

fn cut(bytes: &[u8], chunk: usize) -> Vec<Batch> {
    let mut cutter = Cutter::default();
    let mut batches: Vec<Batch> = bytes.chunks(chunk).flat_map(|it| cutter.push(it)).collect();
    batches.extend(cutter.finish());
    batches
}

/// Each object with its document, and the path, line and column of its name.
fn objects(text: &str, offset: &Offset) -> Vec<String> {
    let lines = Lines::new(text);
    let mut found = Vec::new();
    for document in yaml::read(text) {
        assert!(document.complete, "{text}");
        let root = document.root.field();
        let items: Vec<_> = match root.get("items").set() {
            Some(items) => items.items().collect(),
            None => vec![root],
        };
        for item in items {
            let name = item.get("metadata").get("name").place();
            let region = offset.region(lines.region(name.written().unwrap().value));
            found.push(format!(
                "{} {} {}:{} {}",
                offset.documents + document.index,
                offset.path(&name.to_string()),
                region.line,
                region.column,
                item.node().map(Node::to_json).unwrap()
            ));
        }
    }
    found
}

fn assert_same_in_batches(text: &str, bytes: &[u8]) -> usize {
    let whole = objects(text, &Offset::default());
    let batches = cut(bytes, 4093);
    let parts = batches.iter().flat_map(|it| objects(&it.text, &it.offset));
    let parts: Vec<_> = parts.collect();
    let first_difference = whole.iter().zip(&parts).find(|(one, other)| one != other);
    assert_eq!((first_difference, parts.len()), (None, whole.len()));
    batches.len()
}

#[test]
fn lists_and_streams_are_cut_between_their_objects() {
    let yaml = |json: &Json| serde_yaml::to_string(json).unwrap();
    let stream = |write: &dyn Fn(Json) -> String| (0..OBJECTS).map(object).map(write).collect();
    let block = yaml(&list());
    let (items, end) = block.split_at(block.rfind("kind: List").unwrap());
    let indented = items.replace('\n', "\n  ").replace("  items:", "items:");
    let texts: [String; 8] = [
        format!(
            "# dump\n---\n{}---\n{block}---\n---\n{block}---\n",
            yaml(&object(0))
        ),
        block.replace("\n- ", "\n# above\n- ").replace('\n', "\r\n"),
        format!("{}{end}", indented.trim_end_matches(' ')),
        list().to_string(),
        format!("{0:#}\n{0:#}\n---\n{block}", list()),
        stream(&|json| format!("{}---\n", yaml(&json))),
        stream(&|json| format!("--- # one\n{}", yaml(&json))),
        stream(&|json| format!("{json}\n")),
    ];
    for text in texts {
        assert!(assert_same_in_batches(&text, text.as_bytes()) > 2);
    }
    let marked = format!("\u{feff}{block}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(assert_same_in_batches(&block, &utf16) > 2);
}

#[test]
fn items_that_may_share_an_anchor_stay_together() {
    let items = "- {metadata: {name: b, labels: *labels}}\n".repeat(OBJECTS);
    let text =
        format!("kind: List\nitems:\n- metadata:\n    name: a\n    labels: &labels {{}}\n{items}");
    assert_eq!(assert_same_in_batches(&text, text.as_bytes()), 1);
}

#[test]
fn no_bytes_make_the_cutter_panic() {
    let pieces = [
        "{",
        "}",
        "[",
        "]",
        ",",
        "\"",
        "\\",
        "\n",
        "---",
        "items:",
        "- ",
        "#",
        "é",
        "\"items\":",
    ];
    let mut state = 1_u64;
    for _ in 0..20 {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            pieces[(state >> 33) as usize % pieces.len()]
        };
        let text: String = (0..200_000).map(|_| next()).collect();
        let kept: usize = cut(text.as_bytes(), 7).iter().map(|it| it.text.len()).sum();
        assert!(kept > text.len() / 2);
    }
}
