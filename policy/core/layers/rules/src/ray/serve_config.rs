//! `serveConfigV2` against Serve's schema. KubeRay sends it on unread, once the cluster is up.

use std::collections::HashMap;

use rayward_base::finding::{Finding, Fix, Report, Severity, quote, rules};
use rayward_base::tree::{Field, Node};
use rayward_kuberay::model::{Application, ServeConfig, View};
use rayward_ray::{Ray, schemas};

use super::document::Document;
use super::embedded_shape::{self, Reader};
use super::runtime_env;
use super::serve_deployment::DeploymentCheck;
use crate::Context;

rules! {
    /// The Serve config has a key that Serve does not know.
    ///
    /// Serve ignores it and uses its default. Keys are in snake case, unlike the rest of the
    /// manifest. A key of a later Ray than the image's is ignored too.
    UNKNOWN_SERVE_KEY = "unknown-serve-key", Ray, Warning {
        mirrors: "Ray serve.schema.ServeDeploySchema",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        routePrefix: /model
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        route_prefix: /model
",
    }

    /// The Serve config is missing, or has a value that Serve refuses.
    ///
    /// The cluster starts, but no application is deployed and the RayService never turns ready.
    /// It is a warning where only some releases of Ray refuse the value.
    INVALID_SERVE_CONFIG = "invalid-serve-config", Ray, Error {
        mirrors: "Ray serve.schema.ServeDeploySchema",
        scope: Service,
        bad: "spec:\n  serveConfigV2: |\n    applications:\n      - import_path: app",
        good: "spec:\n  serveConfigV2: |\n    applications:\n      - import_path: app:model",
    }

    /// Two Serve applications have the same name or route.
    ///
    /// Serve refuses the whole config. An application without a name is `default`, and one without
    /// a route has `/`.
    DUPLICATE_SERVE_APPLICATION = "duplicate-serve-application", Ray, Error {
        mirrors: "Ray serve.schema.ServeDeploySchema",
        scope: Service,
        bad: r#"
spec:
  serveConfigV2: |
    applications:
      - {name: small, import_path: "small:app", route_prefix: /model}
      - {name: large, import_path: "large:app", route_prefix: /model}
"#,
        good: r#"
spec:
  serveConfigV2: |
    applications:
      - {name: small, import_path: "small:app", route_prefix: /small}
      - {name: large, import_path: "large:app", route_prefix: /large}
"#,
    }

    /// A Serve deployment has both a fixed `num_replicas` and an `autoscaling_config`.
    ///
    /// Serve refuses the whole config.
    FIXED_AND_AUTOSCALED_REPLICAS = "fixed-and-autoscaled-replicas", Ray, Error {
        mirrors: "Ray serve.schema.DeploymentSchema",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            num_replicas: 2
            autoscaling_config: {max_replicas: 4}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            autoscaling_config: {max_replicas: 4}
",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let (Some(service), Some(head)) = (workload.service(), workload.head()) else {
        return;
    };
    let source = service.spec().serve_config();
    if source.is_absent() {
        let message =
            "there is no Serve config, so nothing is deployed and the RayService never turns ready";
        report
            .add(&INVALID_SERVE_CONFIG, source, message)
            .at_most(Severity::Warning)
            .help("add `serveConfigV2`, or use a RayCluster");
        return;
    }
    let Some(document) = Document::of(workload) else {
        return;
    };
    if document.root.field().entries().len() == 0 {
        return;
    }
    document.repeated_keys(report, &runtime_env::DUPLICATE_EMBEDDED_KEY);
    report.doubting(head.creation.doubt(), |report| {
        let mut checker = Checker {
            ray: context.ray,
            document: &document,
            report,
        };
        checker.check_config();
    });
}

/// Walks one Serve config.
struct Checker<'a> {
    ray: Ray<'a>,
    document: &'a Document<'a>,
    report: &'a mut Report,
}

impl Checker<'_> {
    fn check_config(&mut self) {
        let mut checked = self.document.root.clone();
        // The older form, of one application, would have a finding at each key.
        let import_path = checked.field().get("import_path");
        if import_path.is_set() && checked.get("applications").is_none() {
            let fault = "there is no list of `applications`";
            self.refuse(import_path, fault, "make this an item of `applications`");
            return;
        }
        self.take_own_addresses(&mut checked);
        let table = (Reader::Serve, &schemas::SERVE);
        embedded_shape::check(self.ray, self.document, &mut checked, table, self.report);

        let config = ServeConfig::of(&checked);
        self.check_unique(config, "name", "default");
        self.check_unique(config, "route_prefix", "/");
        for application in config.applications().iter() {
            self.check_application(application);
        }
    }

    fn refuse(&mut self, at: Field<'_>, fault: &str, help: &str) -> &mut Finding {
        Reader::Serve.refuses(self.document, self.report, at, fault, help)
    }

    /// Reports and removes each application's `host` and `port`: the only keys of the older form
    /// that Serve does not just ignore.
    fn take_own_addresses(&mut self, config: &mut Node) {
        if config.field().get("applications").items().len() == 0 {
            return;
        }
        for application in config
            .entry("applications")
            .items_mut()
            .into_iter()
            .flatten()
        {
            for key in ["host", "port"] {
                if application.get(key).is_some()
                    && let Some(value) = application.remove(key)
                {
                    let fault = "an application cannot have a host or port";
                    self.refuse(value.field(), fault, "move it to `http_options`");
                }
            }
        }
    }

    /// Reports applications that share the value of `key`, which is `default` where it is missing.
    fn check_unique(&mut self, config: ServeConfig<'_>, key: &str, default: &str) {
        // For each value, whether the last application with it spelt it out.
        let mut seen = HashMap::new();
        for application in config.applications().iter() {
            let field = application.get(key);
            if field.is_poisoned() {
                continue;
            }
            // A written `null` is not the default: it means no route at all.
            let is_written = application.entries().any(|(name, _)| name == key);
            let value = if is_written {
                field.str()
            } else {
                Some(default)
            };
            let Some(value) = value else { continue };
            let Some(was_written) = seen.insert(value, is_written) else {
                continue;
            };
            let message = format!(
                "two applications have the `{key}` {}, so Serve refuses the config",
                quote(value)
            );
            let finding = self
                .document
                .add(self.report, &DUPLICATE_SERVE_APPLICATION, field, message)
                .help(format!("give each application a `{key}` of its own"));
            if !is_written || !was_written {
                finding.at_most(Severity::Warning);
            }
        }
    }

    fn check_application(&mut self, application: Application<'_>) {
        let import_path = application.import_path();
        if import_path.str().is_some_and(|path| !is_import_path(path)) {
            let fault = "`import_path` does not name a module and a variable";
            self.refuse(import_path, fault, "write it as `module:app`");
        }
        if application.name().str() == Some("") {
            self.refuse(
                application.name(),
                "the name is empty",
                "write one, or leave it out",
            );
        }
        let route = application.route_prefix();
        if let Some(text) = route.str()
            && !is_route_prefix(text)
        {
            self.report_route(route, text);
        }

        let environment = application.runtime_env();
        runtime_env::check_in_serve(self.ray, self.document, &[environment], self.report);
        for deployment in application.deployments().iter() {
            let layers = [environment, deployment.actor().runtime_env()];
            runtime_env::check_in_serve(self.ray, self.document, &layers, self.report);
            let mut options = DeploymentCheck {
                ray: self.ray,
                document: self.document,
                reader: Reader::Serve,
                report: self.report,
            };
            options.check(deployment);

            let scales_itself =
                deployment.autoscaling().is_set() || deployment.replicas().text() == "auto";
            if scales_itself && application.get("external_scaler_enabled").is_true() {
                let fault =
                    "this deployment scales itself, which `external_scaler_enabled` excludes";
                self.refuse(deployment.name(), fault, "remove one of the two")
                    .at_most(Severity::Warning);
            }
        }
    }

    fn report_route(&mut self, route: Field<'_>, text: &str) {
        let fault = format!("{} is no route prefix", quote(text));
        let help = "start it with `/`, end it without, and use no braces";
        let meant = format!("/{}", text.trim_matches('/'));
        let is_plain = meant
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
        let is_taken = self.ray.serve_config().is_some_and(|config| {
            let mut routes = config.applications().iter().map(Application::route_prefix);
            routes.any(|other| other.str().unwrap_or("/") == meant)
        });
        let patch = self.document.replace(route, meant.clone());
        let finding = self.refuse(route, &fault, help);
        if is_plain && !is_taken {
            finding.fix(patch.map(|patch| Fix::guess(format!("Write `{meant}`"), [patch])));
        }
    }
}

/// Whether a text is `module:variable` or `module.variable`.
fn is_import_path(text: &str) -> bool {
    let Some((module, variable)) = text.split_once(':').or(text.rsplit_once('.')) else {
        return false;
    };
    !module.is_empty() && !variable.is_empty() && !variable.contains(':')
}

fn is_route_prefix(text: &str) -> bool {
    text == "/" || (text.starts_with('/') && !text.ends_with('/') && !text.contains(['{', '}']))
}
