//! What one replica reserves.

use rayward_base::tree::Field;
use rayward_kuberay::model::ActorOptions;
use rayward_text::shape::Numbers;

/// The start of the name of the resource that stands for a type of accelerator.
pub const ACCELERATOR_TYPE: &str = "accelerator_type:";
/// How much of that resource Ray asks for. A node has 1.
const ACCELERATOR_SHARE: f64 = 0.001;
/// A bundle with more resources than this is not read, since each is looked up among the others.
const MOST_RESOURCES: usize = 100;

/// Resources that one Pod must offer together.
#[derive(Clone, Debug)]
pub struct Bundle<'a> {
    /// Each resource once, and none at zero.
    pub amounts: Vec<Amount<'a>>,
    /// How many such bundles a replica has in a row.
    pub copies: i64,
    /// Label selectors, of which the Pod must meet one. Any Pod will do if there are none.
    pub selectors: Vec<Field<'a>>,
}

/// An amount of a Ray resource.
#[derive(Clone, Debug)]
pub struct Amount<'a> {
    /// The name of the resource.
    pub resource: String,
    /// How much of it.
    pub value: f64,
    /// What asks for it. That is absent for a default.
    pub field: Field<'a>,
}

impl<'a> Bundle<'a> {
    pub(super) fn empty() -> Self {
        Self {
            amounts: Vec::new(),
            copies: 1,
            selectors: Vec::new(),
        }
    }

    /// A map of resources. `None` if an amount cannot be read.
    pub(super) fn read(map: Field<'a>) -> Option<Self> {
        if map.entries().len() > MOST_RESOURCES {
            return None;
        }
        let mut bundle = Self::empty();
        for (resource, field) in map.entries() {
            bundle.add(resource, number(field)?, field);
        }
        Some(bundle)
    }

    /// What an actor asks for, less its `accelerator_type`. `None` if an amount cannot be read.
    pub fn of_actor(actor: ActorOptions<'a>) -> Option<Self> {
        let mut bundle = Self::empty();
        for (resource, field, default) in [
            ("CPU", actor.cpus(), 1.0),
            ("GPU", actor.gpus(), 0.0),
            ("memory", actor.memory(), 0.0),
        ] {
            bundle.add(resource, field.set().map_or(Some(default), number)?, field);
        }
        bundle.absorb(&Self::read(actor.resources())?);
        Some(bundle)
    }

    /// Its amount of a resource, unless that is zero.
    pub fn amount(&self, resource: &str) -> Option<&Amount<'a>> {
        let mut amounts = self.amounts.iter();
        amounts.find(|amount| amount.resource == resource)
    }

    /// How much it has of a resource.
    pub fn value(&self, resource: &str) -> f64 {
        self.amount(resource).map_or(0.0, |amount| amount.value)
    }

    pub(super) fn add(&mut self, resource: &str, value: f64, field: Field<'a>) {
        if value <= 0.0 {
            return;
        }
        let mut amounts = self.amounts.iter_mut();
        let Some(amount) = amounts.find(|amount| amount.resource == resource) else {
            self.amounts.push(Amount {
                resource: resource.to_owned(),
                value,
                field,
            });
            return;
        };
        amount.value += value;
        if field.is_set() {
            amount.field = field;
        }
    }

    /// Adds the amounts of another.
    pub(super) fn absorb(&mut self, other: &Self) {
        for amount in &other.amounts {
            self.add(&amount.resource, amount.value, amount.field);
        }
    }

    /// Asks for a node with this type of accelerator.
    pub(super) fn require_accelerator(&mut self, name: &str, field: Field<'a>) {
        let resource = format!("{ACCELERATOR_TYPE}{name}");
        if self.amount(&resource).is_none() {
            self.add(&resource, ACCELERATOR_SHARE, field);
        }
    }
}

/// How Ray lays the bundles of a placement group over the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// On few nodes, if it can.
    Pack,
    /// On many nodes, if it can.
    Spread,
    /// All on one node.
    StrictPack,
    /// Each on a node of its own.
    StrictSpread,
}

impl Strategy {
    /// The strategy in a field, where `PACK` is the default. `None` if Ray has no such one.
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        if field.is_absent() {
            return Some(Self::Pack);
        }
        [
            Self::Pack,
            Self::Spread,
            Self::StrictPack,
            Self::StrictSpread,
        ]
        .into_iter()
        .find(|strategy| strategy.name() == field.text())
    }

    /// As it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pack => "PACK",
            Self::Spread => "SPREAD",
            Self::StrictPack => "STRICT_PACK",
            Self::StrictSpread => "STRICT_SPREAD",
        }
    }
}

/// A number from zero, which Serve also reads in quotes.
pub(super) fn number(field: Field<'_>) -> Option<f64> {
    let number = Numbers::read(field)?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// A whole number from zero, or `default` where there is none. `None` for any other value.
pub(super) fn count_or(field: Field<'_>, default: i64) -> Option<i64> {
    if field.is_absent() {
        return Some(default);
    }
    let number = number(field)?;
    (number.fract() == 0.0).then_some(number as i64)
}
