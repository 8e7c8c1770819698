//! What kube-scheduler holds against a node for one Pod.

use std::collections::BTreeSet;

use rayward_base::kube::Quantity;

use super::{Container, PodSpec};

impl Container<'_> {
    /// Whether this init container keeps running beside the others.
    pub fn is_native_sidecar(self) -> bool {
        self.restart_policy().str() == Some("Always")
    }
}

impl<'a> PodSpec<'a> {
    /// The names of the resources that the Pod or any of its containers has a request or limit for,
    /// sorted.
    pub fn requested_resources(self) -> BTreeSet<&'a str> {
        let blocks = self
            .all_containers()
            .map(Container::resources)
            .chain([self.resources()]);
        let maps = blocks
            .flat_map(|block| [block.requests(), block.limits()])
            .chain([self.overhead()]);
        maps.flat_map(|map| map.entries().map(|(name, _)| name))
            .collect()
    }

    /// How much of a resource the Pod needs on its node, once the API server has filled in requests
    /// from limits.
    ///
    /// A value that is poisoned counts as zero.
    pub fn request(self, resource: &str) -> Quantity {
        let of_containers = self.containers_request(resource);
        let request = self.resources().requests().get(resource).quantity();
        let limit = self.resources().limits().get(resource).quantity();
        // Only these resources can be set for the Pod as a whole. A missing request for CPU or
        // memory defaults to what the containers ask for, and one for huge pages to the limit.
        let amount = if matches!(resource, "cpu" | "memory") {
            request.or(of_containers).or(limit)
        } else if resource.starts_with("hugepages-") {
            request.or(limit).or(of_containers)
        } else {
            of_containers
        };
        amount.unwrap_or_default() + self.overhead().get(resource).quantity().unwrap_or_default()
    }

    /// Each resource that the Pod needs more than none of, sorted by name.
    pub fn requests(self) -> impl Iterator<Item = (&'a str, Quantity)> {
        let amounts = self
            .requested_resources()
            .into_iter()
            .map(move |name| (name, self.request(name)));
        amounts.filter(|(_, amount)| *amount > Quantity::default())
    }

    /// The most that the containers need at any one time. `None` if none of them names the
    /// resource.
    pub fn containers_request(self, resource: &str) -> Option<Quantity> {
        self.most_at_once(|container| container.resources().request(resource).quantity())
    }

    /// The Pod's own limit on a resource, or else the sum of those that its containers have.
    pub fn limit(self, resource: &str) -> Option<Quantity> {
        let own = self.resources().limits().get(resource).quantity();
        let limit = own.or_else(|| {
            self.most_at_once(|container| container.resources().limits().get(resource).quantity())
        })?;
        Some(limit + self.overhead().get(resource).quantity().unwrap_or_default())
    }

    fn most_at_once(self, asked: impl Fn(Container<'_>) -> Option<Quantity>) -> Option<Quantity> {
        if self
            .all_containers()
            .all(|container| asked(container).is_none())
        {
            return None;
        }
        // Init containers run one at a time, each beside the sidecars that started before it.
        let mut sidecars = Quantity::default();
        let mut startup = Quantity::default();
        for container in self.init_containers().iter() {
            let with_sidecars = sidecars + asked(container).unwrap_or_default();
            startup = startup.max(with_sidecars);
            if container.is_native_sidecar() {
                sidecars = with_sidecars;
            }
        }
        let running: Quantity = self.containers().iter().filter_map(asked).sum();
        Some(startup.max(running + sidecars))
    }
}
