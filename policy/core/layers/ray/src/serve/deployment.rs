//! A deployment as Serve's controller has it, after the overrides of the config.

use rayward_base::tree::Field;
use rayward_kuberay::model::{Application, ServeDeployment};

use super::bundle::count_or;
use super::{Bounds, Builder, Bundle, Model, Reading, Strategy};

/// Ray refuses smaller amounts of a resource, other than none.
pub const SMALLEST_AMOUNT: f64 = 0.0001;

/// A number of equal replicas.
#[derive(Clone, Debug)]
pub struct Deployment<'a> {
    /// The application that it is part of.
    pub application: Application<'a>,
    /// Its name there.
    pub name: String,
    /// The model that it serves, if a builder makes it of one.
    pub model: Option<Model<'a>>,
    /// The maps that describe it: a builder's argument, its entry of `deployments`, or both.
    pub sources: Vec<Field<'a>>,
    /// How many replicas it has.
    pub bounds: Bounds<'a>,
    /// What each replica reserves. Without a placement group, that is what its actor asks for.
    pub bundles: Vec<Bundle<'a>>,
    /// The strategy of its placement group, if it has one.
    pub strategy: Option<Strategy>,
    /// What decides the number of bundles, or else the actor's options.
    pub shape_field: Field<'a>,
    /// How many replicas are placed together, or not at all.
    pub gang_size: i64,
    /// `max_replicas_per_node`
    pub most_per_pod: Option<i64>,
}

impl<'a> Deployment<'a> {
    /// One replica that asks for nothing yet.
    pub(super) fn new(
        application: Application<'a>,
        name: String,
        source: Field<'a>,
        bounds: Bounds<'a>,
    ) -> Self {
        Self {
            application,
            name,
            model: None,
            sources: vec![source],
            bounds,
            bundles: vec![Bundle::empty()],
            strategy: None,
            shape_field: source,
            gang_size: 1,
            most_per_pod: None,
        }
    }

    /// A deployment of the user's own code, of which only its entry of `deployments` is known.
    pub(super) fn of_own_code(
        application: Application<'a>,
        entry: ServeDeployment<'a>,
        reading: Reading,
    ) -> Option<Self> {
        let name = entry.name().str()?.to_owned();
        let bounds = Bounds::one(entry.name());
        let mut deployment = Self::new(application, name, *entry, bounds);
        // Written options replace all of the code's. Without them, the code may ask for nothing.
        if reading == Reading::Likely {
            deployment.set_actor(entry)?;
        } else if entry.replicas_per_node().is_set() {
            // A limit for each Pod is for work that takes some CPU, which a closed head lacks.
            deployment.bundles[0].add("CPU", SMALLEST_AMOUNT, entry.replicas_per_node());
        }
        deployment.apply_override(entry)?;
        Some(deployment)
    }

    /// Applies an entry of `deployments`. `None` if one of its values cannot be read.
    pub(super) fn apply_override(&mut self, entry: ServeDeployment<'a>) -> Option<()> {
        self.bounds = self.bounds.overridden(entry)?;
        self.set_placement(entry)
    }

    /// Takes what `config` says about the place of a replica.
    pub(super) fn set_placement(&mut self, config: ServeDeployment<'a>) -> Option<()> {
        if config.bundles().has_content() {
            let bundles = config.bundles().items().map(Bundle::read);
            self.bundles = bundles.collect::<Option<_>>()?;
            self.strategy.get_or_insert(Strategy::Pack);
            self.shape_field = config.bundles();
        }
        if self.strategy.is_none() && config.actor().is_set() {
            self.set_actor(config)?;
        }
        if self.strategy.is_some() {
            if config.strategy().is_set() {
                self.strategy = Some(Strategy::read(config.strategy())?);
            }
            self.set_bundle_selectors(config.bundle_selectors())?;
        }
        if config.replicas_per_node().is_set() {
            let most = count_or(config.replicas_per_node(), 0)?;
            self.most_per_pod = (most > 0).then_some(most);
        }
        if config.gang().is_set() {
            self.gang_size = count_or(config.gang().size(), 1)?.max(1);
            // A gang is one placement group, in which the selectors of an actor have no say.
            if self.strategy.is_none() {
                self.bundles[0].selectors.clear();
            }
            self.strategy = Some(Strategy::read(config.gang().strategy())?);
        }
        Some(())
    }

    /// Makes a replica a plain actor with the options of `config`.
    pub(super) fn set_actor(&mut self, config: ServeDeployment<'a>) -> Option<()> {
        let actor = config.actor();
        let mut bundle = Bundle::of_actor(actor)?;
        if let Some(name) = actor.accelerator_type().str() {
            bundle.require_accelerator(name, actor.accelerator_type());
        }
        if actor.label_selector().has_content() {
            let fallbacks = actor.fallbacks().items();
            bundle.selectors = vec![actor.label_selector()];
            bundle
                .selectors
                .extend(fallbacks.map(|fallback| fallback.get("label_selector")));
        }
        self.bundles = vec![bundle];
        self.shape_field = *actor;
        Some(())
    }

    /// A list has either one selector for all bundles, or one for each.
    fn set_bundle_selectors(&mut self, selectors: Field<'a>) -> Option<()> {
        let written = selectors.items().len();
        if written == 0 {
            return Some(());
        }
        if written == 1 {
            for bundle in &mut self.bundles {
                bundle.selectors = vec![selectors.item(0)];
            }
            return Some(());
        }
        if self.bundle_count() != written as i64 {
            return None;
        }
        let singles = self.each_bundle().zip(selectors.items());
        let singles = singles.map(|(bundle, selector)| Bundle {
            amounts: bundle.amounts.clone(),
            copies: 1,
            selectors: vec![selector],
        });
        self.bundles = singles.collect();
        Some(())
    }

    /// Whether the user's own code makes it, and may set what the config does not.
    pub fn is_own_code(&self) -> bool {
        Builder::of(self.application).is_none()
    }

    /// The replicas that a first request needs, even where the minimum is 0.
    pub fn first_replicas(&self) -> i64 {
        self.gang_size.min(self.bounds.max)
    }

    /// The number of bundles of one replica.
    pub fn bundle_count(&self) -> i64 {
        let copies = self.bundles.iter().map(|bundle| bundle.copies);
        copies.fold(0, i64::saturating_add)
    }

    /// The bundles of one replica, with each copy on its own. There may be billions.
    pub fn each_bundle(&self) -> impl Iterator<Item = &Bundle<'a>> {
        let bundles = self.bundles.iter();
        bundles.flat_map(|bundle| (0..bundle.copies).map(move |_| bundle))
    }
}
