//! How many replicas a deployment has.

use rayward_base::tree::Field;
use rayward_kuberay::model::{ReplicaScaling, ServeDeployment};

use super::bundle::count_or;

/// The maximum that `num_replicas: auto` has where none is written.
pub const AUTO_MAX: i64 = 100;

/// The fewest and the most replicas.
#[derive(Clone, Copy, Debug)]
pub struct Bounds<'a> {
    /// The fewest.
    pub min: i64,
    /// The most.
    pub max: i64,
    /// What sets the fewest. That is absent for a default.
    pub min_field: Field<'a>,
    /// Whether they come from an `autoscaling_config`, beside which Serve ignores `num_replicas`.
    pub(super) is_autoscaled: bool,
}

impl<'a> Bounds<'a> {
    /// Serve's default, for the deployment that `field` stands for.
    pub(super) fn one(field: Field<'a>) -> Self {
        Self {
            min: 1,
            max: 1,
            min_field: field,
            is_autoscaled: false,
        }
    }

    /// The bounds of `num_replicas`, where 1 is the default.
    pub(super) fn fixed(replicas: Field<'a>) -> Option<Self> {
        Some(Self::one(replicas).times(count_or(replicas, 1)?))
    }

    /// The bounds of an `autoscaling_config`, with defaults for what it leaves out.
    pub(super) fn autoscaled(scaling: ReplicaScaling<'a>, min: i64, max: i64) -> Option<Self> {
        let bounds = Self {
            min: count_or(scaling.min(), min)?,
            max: count_or(scaling.max(), max)?,
            min_field: scaling.min(),
            is_autoscaled: true,
        };
        (bounds.min <= bounds.max).then_some(bounds)
    }

    /// The bounds after the options of `config` are laid over them.
    pub(super) fn overridden(self, config: ServeDeployment<'a>) -> Option<Self> {
        let replicas = config.replicas();
        let scaling = config.autoscaling();
        if replicas.str() == Some("auto") {
            if self.is_autoscaled && !scaling.has_content() {
                return Some(self);
            }
            return Self::autoscaled(scaling, 1, AUTO_MAX);
        }
        if scaling.is_set() {
            return Self::autoscaled(scaling, 1, 1);
        }
        // Only a written `null` takes an earlier `autoscaling_config` away.
        let stops_scaling = config.entries().any(|(key, _)| key == "autoscaling_config");
        if self.is_autoscaled && !stops_scaling {
            return Some(self);
        }
        if replicas.is_absent() && !self.is_autoscaled {
            return Some(self);
        }
        Self::fixed(replicas)
    }

    pub(super) fn times(self, factor: i64) -> Self {
        Self {
            min: self.min.saturating_mul(factor),
            max: self.max.saturating_mul(factor),
            ..self
        }
    }

    /// The bounds under a `target_capacity`.
    pub(super) fn at_capacity(self, percent: f64) -> Self {
        let scale = |replicas: i64| {
            if percent == 0.0 || replicas == 0 {
                return 0;
            }
            ((replicas as f64 * percent / 100.0).round() as i64).max(1)
        };
        Self {
            min: scale(self.min),
            max: scale(self.max),
            ..self
        }
    }
}
