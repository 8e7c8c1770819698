//! Ingresses and routes that lead to a workload's Services.

use rayward_base::finding::{Report, list, quote, rules};
use rayward_base::tree::Field;
use rayward_index::{Backend, Neighbour, ObjectKind, Relation, backends};
use rayward_kuberay::model::Service;

use super::examples::cluster_and;
use super::lookup;
use crate::Context;

macro_rules! example {
    ($service:literal) => {
        cluster_and!(
            "
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: dashboard, namespace: ml}
spec:
  defaultBackend:
    service: ",
            $service
        )
    };
}

rules! {
    /// An Ingress or route nearly names a Service of a Ray resource, and nothing in the input has
    /// the name that it gives.
    ///
    /// KubeRay names its Services `NAME-head-svc` and, for a RayService, `NAME-serve-svc`, in the
    /// resource's namespace. Ingresses, the Gateway API's routes, OpenShift's Routes and Istio's
    /// VirtualServices are checked.
    ROUTE_MISSES_SERVICE = "route-misses-service", Ray, Warning {
        mirrors: "KubeRay utils.GenerateHeadServiceName",
        scope: File,
        bad: example!("{name: demo-head, port: {number: 8265}}"),
        good: example!("{name: demo-head-svc, port: {number: 8265}}"),
    }

    /// An Ingress or route names a port that KubeRay's Service does not have.
    ///
    /// The head's Service has the ports of the head's Ray container, or Ray's usual ones if that
    /// lists none. The Service for Serve has only those for Serve.
    ROUTE_MISSES_PORT = "route-misses-port", Ray, Warning {
        mirrors: "KubeRay common.getServicePorts",
        scope: File,
        bad: example!("{name: demo-head-svc, port: {number: 80}}"),
        good: example!("{name: demo-head-svc, port: {name: dashboard}}"),
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let services = lookup::lasting_services(context.workload);
    // For a name that is near none of them, the first is proposed. A RayService's is that for
    // Serve.
    let Some(&main) = services.first() else {
        return;
    };
    for &service in &services {
        check_routes_near(service.metadata().name().text(), service, context, report);
    }
    // People also leave out the role, or expect a Service for Serve where KubeRay makes none.
    let own_name = context.workload.metadata().name().text();
    for suffix in ["svc", "serve-svc", "head-svc"] {
        let guess = [own_name, "-", suffix].concat();
        if !lookup::is_made_for(context.workload, ObjectKind::SERVICE, &guess) {
            check_routes_near(&guess, main, context, report);
        }
    }
}

/// Checks the routes to `name` and to names near it, which are all meant for `service`.
fn check_routes_near(name: &str, service: Service<'_>, context: &Context, report: &mut Report) {
    let neighbours = context.neighbours;
    let routes_in =
        |namespace| neighbours.at_or_near(Relation::RoutesTo, ObjectKind::SERVICE, name, namespace);
    let mut routes = routes_in(None);
    // Where the workload has routes beside it, those of other namespaces are for other workloads.
    if !routes.is_empty() {
        let beside = routes_in(lookup::namespace(context.workload));
        if !beside.is_empty() {
            routes = beside;
        }
    }
    for (target, route) in routes {
        let object = route.object();
        // KubeRay's own routes, in a dump, lead to clusters with random names.
        if lookup::ray_owner(object.field()).is_some() {
            continue;
        }
        for backend in backends(object.field()) {
            if backend.service == target {
                check_backend(route, backend, service, context, report);
            }
        }
    }
}

fn check_backend(
    route: &Neighbour,
    backend: Backend<'_>,
    service: Service<'_>,
    context: &Context,
    report: &mut Report,
) {
    const SERVICE: ObjectKind = ObjectKind::SERVICE;
    let neighbours = context.neighbours;
    let target = backend.service;
    let own_namespace = lookup::namespace(context.workload);
    let namespace = backend
        .namespace
        .or(route.namespace.as_deref())
        .or(own_namespace);
    let is_elsewhere = own_namespace.is_some() && namespace != own_namespace;
    let is_exact = service.metadata().name().text() == target;
    if is_exact && !is_elsewhere {
        // Another Service of the name may have the port.
        if !lookup::is_provided(neighbours, SERVICE, target, namespace) {
            check_port(route, backend, service, context, report);
        }
        return;
    }
    if lookup::may_exist(neighbours, SERVICE, target, namespace) {
        return;
    }
    // In a directory of samples, a route in another file may be for none of them.
    let is_other_sample = *route.file != *neighbours.file
        && neighbours.has_any_alternatives(context.workload.kind.into());
    if is_other_sample {
        return;
    }
    if is_exact {
        check_namespace(route, backend, service, context, report);
    } else if !is_elsewhere && !lookup::is_made_for(context.workload, SERVICE, target) {
        report_name(route, backend, service, report);
    }
}

fn report_name(route: &Neighbour, backend: Backend<'_>, service: Service<'_>, report: &mut Report) {
    let name = service.metadata().name();
    let message = format!(
        "{} {} leads to a Service {}, but KubeRay names this one {}",
        route.kind,
        quote(&route.name),
        quote(backend.service),
        quote(name.text())
    );
    report
        .add(&ROUTE_MISSES_SERVICE, name, message)
        .related_elsewhere(
            route.locate(backend.field),
            "nothing in the input has this name",
        )
        .help(format!(
            "write {} in the {}",
            quote(name.text()),
            route.kind
        ));
}

fn check_namespace(
    route: &Neighbour,
    backend: Backend<'_>,
    service: Service<'_>,
    context: &Context,
    report: &mut Report,
) {
    if lookup::is_rewritten_by_kustomize(context.neighbours) {
        return;
    }
    let own = quote(service.metadata().namespace().text());
    let message = format!(
        "{} {} looks for the Service {} in another namespace than {own}, where KubeRay makes it",
        route.kind,
        quote(&route.name),
        quote(backend.service)
    );
    report
        .add(&ROUTE_MISSES_SERVICE, service.metadata().name(), message)
        .related_elsewhere(route.locate(backend.field), "the Service is named here")
        .help(format!("put the {} in {own}", route.kind));
}

fn check_port(
    route: &Neighbour,
    backend: Backend<'_>,
    service: Service<'_>,
    context: &Context,
    report: &mut Report,
) {
    let ports = service.spec().ports();
    let wanted = backend.port;
    if !wanted.is_set()
        || lookup::is_unfinished(wanted)
        || ports.holds_poison()
        || !ports.has_content()
    {
        return;
    }
    let is_wanted = |field: Field<'_>| field.is_set() && spell(field) == spell(wanted);
    // An OpenShift Route gives the port of the Pods, and the others that of the Service.
    let by_target = route.kind == "Route";
    if ports.iter().any(|port| {
        is_wanted(port.name())
            || is_wanted(port.port())
            || (by_target && is_wanted(port.target_port()))
    }) {
        return;
    }
    let Some(head) = context.workload.head() else {
        return;
    };
    let listed = head.group().ray_container().ports();
    if listed.holds_poison() {
        return;
    }
    let name = service.metadata().name();
    let offered = ports.iter().map(|port| {
        spell(if wanted.int().is_some() {
            port.port()
        } else {
            port.name()
        })
    });
    let message = format!(
        "{} {} leads to port {} of the Service {}, which has no such port",
        route.kind,
        quote(&route.name),
        quote(&spell(wanted)),
        quote(name.text())
    );
    report
        .add(
            &ROUTE_MISSES_PORT,
            if listed.is_written() { *listed } else { name },
            message,
        )
        .related_elsewhere(route.locate(wanted), "the port is named here")
        .help(format!(
            "use {}, or add the port to the Service",
            list(offered, "or")
        ));
}

/// A port's name or number as text.
fn spell(port: Field<'_>) -> String {
    port.int()
        .map_or_else(|| port.text().to_owned(), |number| number.to_string())
}
