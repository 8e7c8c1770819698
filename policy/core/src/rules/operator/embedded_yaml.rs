//! The two fields that hold YAML in a string, as far as KubeRay reads them.

use crate::finding::{Focus, Report, rules};
use crate::render::Workload;
use crate::tree::{Field, Value};
use crate::yaml;

rules! {
    /// `runtimeEnvYAML` or `serveConfigV2` does not hold a YAML map.
    ///
    /// To Kubernetes each is a string. KubeRay refuses a RayJob whose runtime environment it cannot read. For a
    /// RayService it first starts the cluster, and then never deploys the applications.
    UNREADABLE = "unreadable-embedded-yaml", Operator, Error {
        mirrors: "KubeRay dashboardclient.UnmarshalRuntimeEnvYAML",
        scope: Job,
        bad: "spec:\n  runtimeEnvYAML: |\n    pip: [requests\n",
        good: "spec:\n  runtimeEnvYAML: |\n    pip: [requests]\n",
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    if let Some(job) = workload.job() {
        check_map(job.spec().runtime_env(), "KubeRay refuses the job", report);
    }
    if let (Some(service), Some(head)) = (workload.service(), workload.head()) {
        let config = service.spec().serve_config();
        report.doubting(head.creation.doubt(), |report| check_map(config, "KubeRay deploys no application", report));
    }
}

fn check_map(field: Field<'_>, effect: &str, report: &mut Report) {
    match field.str().map(yaml::embedded) {
        Some(Err(fault)) => {
            let finding = report.add(
                &UNREADABLE,
                field,
                format!("{effect}, as the YAML in this string is broken: {}", fault.message),
            );
            finding.focus(Focus::Within(fault.range)).help = fault.help;
        }
        Some(Ok(root)) if !matches!(root.value, Value::Map(_) | Value::Null) => {
            report
                .add(&UNREADABLE, field, format!("{effect}, as the YAML in this string is not a map"))
                .help("write the settings themselves here, as `key: value` lines, not a list or a file's name");
        }
        _ => {}
    }
}
