//! The options of one deployment that Serve refuses together, be they an entry of `deployments` or
//! a model's `deployment_config`.

use rayward_base::finding::{Fix, Report, Severity};
use rayward_base::tree::Field;
use rayward_kuberay::model::ServeDeployment;
use rayward_ray::Ray;
use rayward_ray::serve::AUTO_MAX;
use rayward_text::shape::Numbers;

use super::document::Document;
use super::embedded_shape::Reader;
use super::serve_config::FIXED_AND_AUTOSCALED_REPLICAS;

/// Checks deployments that have been through the shape check.
pub(super) struct DeploymentCheck<'a> {
    pub ray: Ray<'a>,
    pub document: &'a Document<'a>,
    pub reader: Reader,
    pub report: &'a mut Report,
}

impl DeploymentCheck<'_> {
    pub fn check(&mut self, deployment: ServeDeployment<'_>) {
        if whole(deployment.replicas()).is_some() && deployment.autoscaling().is_set() {
            self.report_fixed_and_autoscaled(deployment);
            return;
        }
        self.check_bounds(deployment);
        if deployment.bundles().is_set() && !deployment.bundles().has_content() {
            let fault = "`placement_group_bundles` is empty";
            self.warn(deployment.bundles(), fault, "add a bundle, or remove it");
        }
        if deployment.bundles().is_set() && deployment.replicas_per_node().is_set() {
            let fault = "`max_replicas_per_node` excludes `placement_group_bundles`";
            let at = deployment.replicas_per_node();
            self.reader
                .refuses(self.document, self.report, at, fault, "remove one of them");
        }
        self.check_gang(deployment);
        if self.reader == Reader::Serve {
            self.check_bundle_selectors(deployment);
        }
    }

    /// Reports a fault that only some releases know of, or that shows only as the code is built.
    fn warn(&mut self, at: Field<'_>, fault: &str, help: &str) {
        self.reader
            .refuses(self.document, self.report, at, fault, help)
            .at_most(Severity::Warning);
    }

    fn report_fixed_and_autoscaled(&mut self, deployment: ServeDeployment<'_>) {
        let replicas = deployment.replicas();
        let message =
            "a fixed `num_replicas` excludes `autoscaling_config`, so Serve refuses the config";
        let auto_since = if self.reader == Reader::Serve { 10 } else { 55 };
        let has_auto = !self.ray.is_before(2, auto_since);
        let rule = &FIXED_AND_AUTOSCALED_REPLICAS;
        let finding = self.document.add(self.report, rule, replicas, message);
        finding.help(if has_auto {
            "remove one of them, or write `num_replicas: auto`"
        } else {
            "remove one of them"
        });
        // What a builder makes of its arguments depends on the image.
        if self.reader != Reader::Serve {
            finding.at_most(Severity::Warning);
        }
        // `auto` raises a maximum that is not written.
        if deployment.autoscaling().max().is_set()
            && has_auto
            && let Some(patch) = self.document.replace(replicas, "auto".into())
        {
            finding.fix(Fix::guess("Write `auto`", [patch]));
        }
    }

    fn check_bounds(&mut self, deployment: ServeDeployment<'_>) {
        let scaling = deployment.autoscaling();
        if scaling.min().is_poisoned() || scaling.max().is_poisoned() {
            return;
        }
        let min = whole(scaling.min()).unwrap_or(1);
        let max = match whole(scaling.max()) {
            Some(max) => max,
            None if deployment.replicas().is_absent() => 1,
            None => AUTO_MAX,
        };
        if min > max {
            let by_default = if scaling.max().is_set() {
                ""
            } else {
                " by default"
            };
            let fault =
                format!("`min_replicas` is {min}, above `max_replicas` ({max}{by_default})");
            let help = format!("set `max_replicas` to {min} or more");
            self.warn(scaling.min(), &fault, &help);
        } else if let Some(initial) = whole(scaling.initial())
            && !(min..=max).contains(&initial)
        {
            let fault = format!("`initial_replicas` is {initial}, outside {min} to {max}");
            let help = "set `min_replicas` and `max_replicas` around it";
            self.warn(scaling.initial(), &fault, help);
        }
    }

    fn check_gang(&mut self, deployment: ServeDeployment<'_>) {
        let Some(size) = whole(deployment.gang().size()).filter(|size| *size > 0) else {
            return;
        };
        for rival in [deployment.replicas_per_node(), deployment.strategy()] {
            if rival.is_set() {
                let fault = "`gang_scheduling_config` excludes this option";
                self.warn(rival, fault, "remove one of them");
            }
        }
        let scaling = deployment.autoscaling();
        let counts = [
            deployment.replicas(),
            scaling.min(),
            scaling.max(),
            scaling.initial(),
        ];
        for count in counts {
            if whole(count).is_some_and(|count| count % size != 0) {
                let fault = format!("these replicas do not make whole gangs of {size}");
                self.warn(count, &fault, &format!("write a multiple of {size}"));
            }
        }
    }

    fn check_bundle_selectors(&mut self, deployment: ServeDeployment<'_>) {
        let selectors = deployment.bundle_selectors();
        if !selectors.is_set() || deployment.bundles().is_poisoned() {
            return;
        }
        let bundles = deployment.bundles().items().len();
        if deployment.bundles().is_absent() {
            let fault = "there are no `placement_group_bundles` for these selectors";
            self.warn(
                selectors,
                fault,
                "add the bundles, even if the code has them",
            );
        } else if ![1, bundles].contains(&selectors.items().len()) {
            let fault = "the selectors are not as many as the bundles";
            self.warn(
                selectors,
                fault,
                "write one for each bundle, or one for all",
            );
        }
    }
}

/// A number of replicas, with or without quotes.
pub(super) fn whole(field: Field<'_>) -> Option<i64> {
    Numbers::read(field).map(|number| number as i64)
}
