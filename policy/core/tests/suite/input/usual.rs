//! Usual YAML is read without the full parser, and must come out as if that had read it.

use rayward_core::yaml;

use super::SOUND;

const SEEDS: [&str; 5] = [
    "a: b\nc:\n  - d\n  - e: f\n    g: [h, \"i\"]\n",
    "k: |\n  x\n   y\n\n  z\nl: >-\n  p\n  q\n\n  r\n   s\n  t\nm:\n",
    "a:\n- b:\n  - c\n# x\n- {d: e, f: [1, 'g']} # y\nh:\n  # z\n  i:\nj: 'k''l'\n",
    "- >\n  a\n  b\n- - c\n  - |-\n    d\n- e\n",
    "a:\n",
];

#[rustfmt::skip]
const INSERTIONS: [&str; 48] = [
    "a", "b: ", "c:", "- ", " ", "  ", "\n", "\n  ", "\n    ", "\n\n", " #c", "#", "|", "|-", ">",
    "|\n  x", ">\n  y\n", "[", "]", "{", "}", ", ", ",", ":", ": ", "\"", "'", "''", "\\", "\\n",
    "-", "--x", "?", "é", "\u{a0}", "\u{2028}", "1", ".", "~", "<<", "%", "&", "*", "!", "[a]",
    "{k: v}", "{}", "@",
];

/// Each node with its place and spans, the comments and the findings.
fn reading(text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for document in yaml::read(text) {
        for node in document.root.descendants() {
            let place = &node.origin.place;
            let scalar = node.children().next().is_none().then_some(&node.value);
            parts.push(format!("{place} {:?} {scalar:?}", place.written()));
        }
        parts.push(format!("{:?} {}", document.comments, document.complete));
        let findings = document.report.finish();
        parts.extend(findings.iter().map(|it| it.rule.name.to_owned()));
    }
    parts
}

/// A tab sends a text to the full parser. In a comment, it changes nothing else.
#[track_caller]
fn assert_read_alike(text: &str) {
    let usual = reading(&format!("#  \n{text}"));
    assert_eq!(usual, reading(&format!("# \t\n{text}")), "{text:?}");
}

#[test]
fn sound_texts_are_read_alike() {
    SEEDS.into_iter().chain([SOUND]).for_each(assert_read_alike);
}

#[test]
fn damaged_texts_are_read_alike() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut text = SEEDS[random.usize(..SEEDS.len())].to_owned();
        for _ in 0..random.usize(1..4) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            if random.u8(..4) == 0 {
                let end = text.floor_char_boundary(at + random.usize(1..4));
                text.replace_range(at..end, "");
            } else {
                text.insert_str(at, INSERTIONS[random.usize(..INSERTIONS.len())]);
            }
        }
        assert_read_alike(&text);
    }
}
