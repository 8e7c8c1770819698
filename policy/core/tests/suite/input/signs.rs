//! Whatever shows signs of Ray is checked or named, and what is broken gets an error.

use rayward_core::analysis::{Content, InputText, has_signs_of_ray};
use rayward_core::finding::Severity;
use rayward_core::report::Fixes;
use rayward_core::{Settings, analyze, fix};

use super::{SOUND, assert_one, findings, found, in_container, with};

const SERVICE: &str =
    "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports: [{port: 80}]\n";
const HELM_DOCUMENT: &str =
    "kind: ConfigMap\nmetadata:\n  {{- with .Values.labels }}\n  labels: {}\n  {{- end }}\n";

fn content(text: &str) -> Content {
    analyze(text, &Settings::default()).content
}

/// The rules of the errors that a text gets even where it is only found in a directory.
#[track_caller]
fn errors(text: &str) -> Vec<&'static str> {
    let found = InputText {
        name: "file",
        text,
        is_found: true,
    };
    let analysis = analyze(found, &Settings::default());
    assert_eq!(analysis.content, Content::Ray, "{text}");
    analysis
        .findings()
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| finding.rule.name)
        .collect()
}

fn indented(text: &str) -> String {
    text.trim_end().replace('\n', "\n  ")
}

#[test]
fn a_typo_is_no_template_for_the_strings_and_comments_around_it() {
    let harmless = [
        "workingDir: |\n  {% for m in messages %}\n  {{ m.content }}\n  {% endfor %}",
        "workingDir: >-\n  {{- .Values.path }}",
        "workingDir: \"{{ .Values.path }}\"",
        "args:\n  - '{% if x %}'",
        "# {{- if .Values.gpu }}",
        "tty: true # was {{ .Values.tty }}",
    ];
    for lines in harmless {
        let typo_above = in_container(lines).replace("      minReplicas", "     minReplicas");
        assert_eq!(errors(&typo_above), ["invalid-yaml"], "{typo_above}");
        for typo in ["stdin: a: b", "stdin: 'a", "\tstdin: true"] {
            let typo_below = in_container(&format!("{lines}\n{typo}"));
            assert_eq!(errors(&typo_below), ["invalid-yaml"], "{typo_below}");
        }
    }
}

#[test]
fn a_map_in_doubled_braces_is_no_template() {
    for map in ["{{a: b}}", "{{ \"a\": 1, b: 2 }}"] {
        for lines in [
            format!("securityContext: {map}"),
            format!("securityContext:\n  {map}"),
        ] {
            assert_eq!(errors(&in_container(&lines)), ["invalid-yaml"], "{lines}");
        }
    }
}

#[test]
fn directives_that_yaml_reads_as_structure_make_a_template() {
    let templates = [
        "securityContext:\n  {{- toYaml .Values.security | nindent 16 }}",
        "securityContext: {{- toYaml $security | nindent 16 }}",
        "securityContext:\n  {{ security | to_yaml }}",
        "workingDir: \"{{ path | default(\"/tmp\") }}\"",
        "tty: {% if debug %}true{% else %}false{% endif %}",
        "{# a remark #}",
        "%{ if debug }\ntty: true\n%{ endif }",
        "workingDir: {{ include \"path\"\n  . }}",
    ];
    for lines in templates {
        assert_eq!(content(&in_container(lines)), Content::Template, "{lines}");
    }
    assert_eq!(content(HELM_DOCUMENT), Content::Unrelated);
}

#[test]
fn a_plain_document_beside_a_template_is_checked() {
    let faulty = with("minReplicas: 2", "minReplicas: two");
    for text in [
        format!("{faulty}---\n{HELM_DOCUMENT}"),
        format!("{HELM_DOCUMENT}---\n{faulty}"),
    ] {
        assert_eq!(errors(&text), ["wrong-type"]);
    }
    let valid_by_chance = with("name: sound", "name: \"{{ .Release.Name }}\"");
    assert_eq!(
        content(&format!("{valid_by_chance}---\n{HELM_DOCUMENT}")),
        Content::Template
    );
}

#[test]
fn a_resource_that_is_lost_for_want_of_a_separator_is_an_error() {
    assert_one(
        &format!("{SOUND}{SERVICE}"),
        "31:1 missing-separator",
        "drops the Ray resource above",
    );
    assert_one(
        &format!("{SERVICE}...\n{SOUND}"),
        "8:1 missing-separator",
        "never reads it",
    );
    assert_eq!(
        errors(&format!("{SERVICE}{SOUND}{SERVICE}")),
        ["missing-separator"]
    );
    assert_eq!(
        errors(&format!("{SOUND}{}", with("sound", "other"))),
        ["missing-separator"]
    );
}

#[test]
fn another_object_that_is_lost_that_way_is_a_warning() {
    let text = format!("{SERVICE}{SOUND}");
    assert_one(&text, "7:1 missing-separator", "drops the object above");
    assert_eq!(errors(&text), [""; 0]);
}

#[test]
fn the_fix_adds_the_separator_with_the_line_end_of_the_file() {
    for end in ["\n", "\r\n"] {
        let fixed = fix(
            &format!("{SOUND}{SERVICE}").replace('\n', end),
            &Settings::default(),
            Fixes::All,
        );
        assert_eq!(
            fixed.text,
            format!("{SOUND}---\n{SERVICE}").replace('\n', end)
        );
    }
}

#[test]
fn a_slip_in_the_keys_that_name_the_kind_is_one_error_each() {
    let both = with("apiVersion", "ApiVersion").replace("kind:", "Kind:");
    for (text, slips) in [
        (with("kind:", "Kind:"), 1),
        (with("apiVersion", "apiversion"), 1),
        (both, 2),
    ] {
        assert_eq!(errors(&text).len(), slips, "{:#?}", findings(&text));
        assert_eq!(fix(&text, &Settings::default(), Fixes::All).text, SOUND);
    }
}

#[test]
fn a_list_without_a_kind_is_an_error() {
    let item = format!("- {}\n", indented(SOUND));
    for text in [item.clone(), format!("apiVersion: v1\nitems:\n{item}")] {
        assert_eq!(errors(&text), ["not-a-manifest"]);
    }
}

#[test]
fn a_near_miss_of_the_api_group_is_an_error() {
    for group in [
        "ray.com",
        "ray.org",
        "ray.k8s.io",
        "rayproject.io",
        "kuberay.io",
        "cluster.ray.io",
        "ray",
        "apps",
    ] {
        assert_eq!(
            errors(&with("ray.io/v1", &format!("{group}/v1"))),
            ["wrong-api-version"],
            "{group}"
        );
    }
}

#[test]
fn a_resource_without_its_kind_is_refused() {
    let text = "apiVersion: ray.io/v1\nmetadata: {name: a}\nspec: {}\n";
    assert_one(text, "1:1 not-a-manifest", "no `kind`");
}

#[test]
fn what_may_be_a_fork_or_a_fragment_is_a_warning() {
    assert_one(
        &with("ray.io/v1", "ray.example.com/v1"),
        "1:13 unchecked-resource",
        "`ray.example.com`",
    );
    assert_one(
        "apiVersion: ray.io/v1\nkind: Job\nspec: {entrypoint: x}\n",
        "2:7 unchecked-resource",
        "no kind `Job`",
    );
    assert_one(
        &with("apiVersion: ray.io/v1\nkind: RayCluster\n", ""),
        "1:1 unchecked-resource",
        "no `kind`",
    );
}

#[test]
fn a_resource_inside_another_document_is_named() {
    let as_map = format!("kind: Template\nobjects:\n- {}\n", indented(SOUND));
    let as_text = format!(
        "kind: ConfigMap\ndata:\n a.yaml: |\n  {}\n",
        indented(SOUND)
    );
    for text in [as_map, as_text] {
        let found: Vec<_> = findings(&text)
            .iter()
            .map(|finding| (finding.rule, finding.severity))
            .collect();
        assert_eq!(found, [("unchecked-resource", Severity::Info)], "{text}");
    }
}

#[test]
fn what_only_mentions_ray_is_unrelated() {
    let texts = [
        "kind: Role\nrules:\n- apiGroups: [ray.io]\n  resources: [rayclusters]\n".to_owned(),
        "kind: Pod\nmetadata:\n  ownerReferences:\n  - {apiVersion: ray.io/v1, kind: RayCluster, \
         name: a}\n"
            .into(),
        "apiVersion: cluster.ray.io/v1\nkind: RayCluster\nspec:\n  podTypes: []\n".into(),
        format!(
            "kind: Kustomization\npatches:\n- patch: |\n    {}\n",
            indented(&indented(SOUND))
        ),
        "# kind: RayCluster\na: b: c\n".into(),
    ];
    for text in texts {
        assert_eq!(content(&text), Content::Unrelated, "{text}");
    }
}

#[test]
fn text_that_cannot_be_read_still_shows_its_signs() {
    let without_mark: String = SOUND.chars().flat_map(|c| [c, '\0']).collect();
    assert_eq!(errors(&without_mark), ["invalid-yaml"]);
    assert_eq!(errors("{\"kind\": \"RayJob\",,}"), ["invalid-yaml"]);
    assert_eq!(
        errors("cluster_name: a\nprovider:\n  type: aws\n region: us-east-1\n"),
        ["invalid-yaml"]
    );
    assert!(!has_signs_of_ray("name: array\nkind: Rayon\n"));
}

#[test]
fn a_child_in_a_dump_repeats_no_finding_of_its_owner() {
    let faulty = with("minReplicas: 2", "minReplicas: two");
    let spec = indented(faulty.split_once("spec:\n").unwrap().1);
    let job = format!(
        "apiVersion: ray.io/v1\nkind: RayJob\nmetadata: {{name: train, namespace: ml}}\nspec:\n  \
         entrypoint: python train.py\n  shutdownAfterJobFinishes: true\n  rayClusterSpec:\n  \
         {spec}\n"
    );
    let child = |namespace: &str| {
        let owner = "{apiVersion: ray.io/v1, kind: RayJob, name: train, uid: a1, controller: true}";
        faulty.replacen(
            "name: sound",
            &format!("name: sound\n  namespace: {namespace}\n  ownerReferences: [{owner}]"),
            1,
        )
    };
    let objects = |text: String| {
        findings(&text)
            .into_iter()
            .filter_map(|found| found.object)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        objects(format!("{}---\n{job}", child("ml"))),
        ["RayJob/train"]
    );
    assert_eq!(
        objects(format!("{}---\n{job}", child("web"))),
        ["RayCluster/sound", "RayJob/train"]
    );
    let older_spec = child("ml").replace("minReplicas: two", "minReplicas: 2\n      bogus: 1");
    assert_eq!(
        objects(format!("{older_spec}---\n{job}")),
        ["RayCluster/sound", "RayJob/train"]
    );
    assert_eq!(found(&child("ml")).len(), 1);
}
