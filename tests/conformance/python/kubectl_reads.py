"""Records what kubectl reads in a text: the output is `policy/core/tests/suite/recorded/kubectl.jsonl`.

A line is the text and its objects, or null if kubectl refuses it. With a number as the argument, that many seeded
mutations of the texts are recorded in their place, to look for differences.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SCALARS = """
y Y yes Yes YES yEs on ON n no No off OFF true True TRUE tRue false ~ null Null NULL nULL = <<
0 -0 +1 00 0777 0o17 0O17 089 0x1F 0X1f -0x1F +0x1F 0x 0b101 -0b101 0b2 0b-1 1_000 1__0 _1 1_ 0_8 0x_1 1,000
1. 1.0 1.10 .5 -.5 +.5 ._5 .5_0 1_0.5 . 1e3 1E3 1e+3 1e-3 1.e3 1e 1234e56 1e20 1e21 1e999 1e-999 -0.0 0x1p2 1.0000001
9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616
.inf -.INF .nan .NaN inf nan +inf Infinity 2.9.0 1:30 2001-12-14 2001-12-14T21:59:43Z 500m 1Gi
- -a --a ? ?a :a a: a:b a#b a,b a] @a `a %a *a &a !a é 😀
""".split()  # noqa: SIM905
VALUES = [
    *["'it''s'", "'a\n  b\n\n  c'", '"a\n  b"', '"a\\\n  b"', '"a"#c', "a #c", "a\n  b", "a\n\n  b", "a: b", '"a" b'],
    *[f'"\\{escape}"' for escape in ["'", "/", "x41", "u00e9", "U0001F600", "ud83d\\ude00", "0", "e", "N", "_", "d"]],
    *[f"{header}\n  a\n   b\n\n  c\n\n" for header in ["|", "|-", "|+", ">", ">-", ">+", "|1", "|0", "| #c", "| x"]],
    *["|\n  a", ">\n  a", "|\n", "|\n\ta", "|\n  \ta", "|\n   a\n  b", "\n|\n  a", "|\n  # a\n# b\n"],
    *[f"!!{tag}" for tag in ["str 1", "int '1'", "int a", "float 1", "bool yes", "null ''", "binary aGk=", "binary ?"]],
    *["!!map {}", "!!seq [a]", "!!set {a}", "!!timestamp 2001-12-14", "! 1", "!x 1", "!x {a: 1}", "!!str"],
    *["[a, b,]", "[a,,b]", "[a: 1]", "[a:1]", "[a:]", "{a}", "{a:1}", '{"a":1}', "{a: }", "{a:, b}", "[-]", "[- a]"],
    *["[http://a/b?c]", "[\na\n]", "[\n\ta]", "[a #c\n]", "[a", "[a}", "{a: 1\n b: 2}", "{{ x }}", "{? a}", "[:a]"],
    *["\n- a\n- b", "\n  - a\n - b", "\n-\ta", "\n\t- a", "\ta", "a\t", "\n  ? a\n  : b", "\n  ? [a]\n  : b", "- a"],
    *["\n  - - a\n    - b\n  -\n  - c: 1\n    d: 2", "a\u00a0b", "\u201ca\u201d", "a\x1bb", "a\x7fb", "a\ufeffb"],
]
BODIES = [
    *["a: 1\na: 2", "a: {b: 1}\na: {c: 2}", "1: a\n'2': b", "a: &x 1\nb: *x", "a: *x", "a: &x [*x]", "&k a: 1\nb: *k"],
    *["a: &x 1\nb: &x 2\nc: *x", "a: &x\nb: *x", "a: &x k\n*x : 1", "a: &x.y 1\nb: *x.y", "a: &x !!str 1\nb: *x"],
    *[
        "a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc:\n  " + "\n  ".join(lines)
        for lines in [
            ["<<: *a", "p: 3"],
            ["p: 3", "<<: *a"],
            ["<<: [*a, *b]"],
            ["<<: *a", "<<: *b"],
            ["<<: {<<: *a, q: 3}"],
            ["'<<': *a"],
            ["!!merge <<: *a"],
            ["<<: 1"],
            ["<<: [[*a]]"],
            ["<<:"],
            ["<<: []"],
        ]
    ],
    *["a: 1\n...\nb: 2", "a: 1\n---\nkind: L", "a: 1\n--- # c\nkind: L", "a: 1\n--- kind: L", "a: 1\n----\nkind: L"],
    *["---\n---\n# c\n---\nkind: L\n---", "a: &x 1\n---\nkind: L\nb: *x", "a: |\n  b\n---\nkind: L", "---\n- a"],
    *["a: 1\n b: 2", "a:\n    b: 1\n  c: 2", "a", "a:1", "a : 1", "a: 1\n\t\nb: 2", "a: 1\n\t# c\nb: 2"],
]
TEXTS = [
    *['{"kind": "K", "a": [1.0, 1e3, null, "\\/\\ud83d\\ude00"]}', '{"kind":"K"}{"kind":"L"}\n{"kind":"M"}'],
    *['{\n\t"kind": "K",\n\t"a": 1,\n\t"a": 2\n}', '{"kind": "K",}', '{"kind": "K"} # comment', "{kind: K, a: yes}"],
    *['{"kind": "K"}\n---\nkind: L', '[{"kind": "K"}]', '{"kind": "K"', '{"kind": "K", "<<": {"a": 1}}'],
    *[f"apiVersion: v1\nkind: {kind}\nitems: [&a {{apiVersion: v1, kind: K}}, *a]" for kind in ["List", "KList"]],
    *["\ufeffkind: K", '\ufeff{"kind": "K"}', "kind: K\r\na: |\r\n  b\r\n  c\r\n---\r\nkind: L\r\n", "kind: K\ra: 1\r"],
    *["%YAML 1.1\n---\nkind: K", "  kind: K\n  a: 1\nb: 2", "# c\n---\nkind: K", "a: 1", "prose"],
]
SPLINTERS = [*" \n\t:-#,[]{}'\"\\|>&*!?", ": ", "- ", "\n  ", "\n- ", " #", "\r\n", "a", "1", "é", "&x ", "*x"]
SEPARATOR = {"kind": "Separator"}


def texts() -> list[str]:
    """Scalars as values and as keys, then all else."""
    bodies = [f"a: {value}" for value in SCALARS + VALUES] + [f"{key}: a" for key in SCALARS] + BODIES
    return [f"kind: K\n{body}" for body in bodies] + TEXTS


def mutation(seed: int) -> str:
    """A few values and bodies in one text, with a few characters put in or taken out."""
    rng = random.Random(seed)
    parts = [f"{key}: {rng.choice(VALUES)}" for key in "de"] + [rng.choice(BODIES)]
    body = "\n".join(rng.sample(parts, rng.randint(1, 2)))
    for _ in range(rng.randint(1, 2)):
        at = rng.randint(0, len(body))
        body = body[:at] + rng.choice(SPLINTERS) + body[at + rng.randint(0, 1) :]
    return f"kind: K\n{body}"


def ask(cases: list[str]) -> list[list[Any] | None]:
    """One run of kubectl reads all the texts, with a separating object after each."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(cases):
            Path(folder, f"{number:07}-case.yaml").write_bytes(text.encode())
            Path(folder, f"{number:07}-end.yaml").write_text(json.dumps(SEPARATOR))
        command = ["kubectl", "patch", "--local", "--type=merge", "-p", "{}", "-o", "json", "-f", folder]
        run = subprocess.run(command, capture_output=True, check=False, encoding="utf-8")
    answers: list[list[Any]] = [[]]
    for printed in re.findall(r"^\{$.*?^\}$", run.stdout, re.MULTILINE | re.DOTALL):
        if (found := json.loads(printed)) == SEPARATOR:
            answers.append([])
        else:
            answers[-1].append(found)
    refused = {int(number) for number in re.findall(r"(\d{7})-case\.yaml", run.stderr)}
    assert len(answers) == len(cases) + 1, run.stderr[-1000:]
    return [None if number in refused else objects for number, objects in enumerate(answers[:-1])]


if __name__ == "__main__":
    asked = [mutation(seed) for seed in range(int(sys.argv[1]))] if sys.argv[1:] else texts()
    for line in zip(asked, ask(asked), strict=True):
        print(json.dumps(line, separators=(",", ":")))
