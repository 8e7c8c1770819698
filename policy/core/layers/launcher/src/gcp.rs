//! The launcher on GCP.

use std::sync::LazyLock;

use rayward_base::finding::{Fix, Patch, Report, quote, rules};
use rayward_base::tree::{Field, Node, node};
use regex_lite::Regex;

use super::ignored::report_ignored;
use super::python::pattern;
use super::request::{Launch, Request, Source};
use super::schema::{INVALID_VALUE, STOPS, require};
use super::views::{Config, Gce, VmNodeType};

rules! {
    /// A machine with a GPU is left to migrate during host maintenance.
    ///
    /// That is Compute Engine's default, and it refuses it for a machine with a GPU. A Spot or
    /// preemptible machine never migrates.
    GPU_MIGRATES = "gpu-with-live-migration", Launcher, Warning {
        mirrors: "Compute Engine instances.insert",
        scope: Launcher,
        bad: r"
provider: {type: gcp, project_id: demo, region: us-west1, availability_zone: us-west1-a}
available_node_types:
  head:
    resources: {CPU: 2}
    node_config: {InstanceType: null, machineType: n1-standard-2}
  worker:
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: null
      machineType: g2-standard-4",
        good: r"
provider: {type: gcp, project_id: demo, region: us-west1, availability_zone: us-west1-a}
available_node_types:
  head:
    resources: {CPU: 2}
    node_config: {InstanceType: null, machineType: n1-standard-2}
  worker:
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: null
      machineType: g2-standard-4
      scheduling:
        onHostMaintenance: TERMINATE",
    }
}

/// The series of machines that come with GPUs.
const GPU_SERIES: [&str; 6] = ["a2", "a3", "a4", "a4x", "g2", "g4"];

/// What `ray-<cluster>-worker` leaves of the 55 characters that a node's name may have.
const LONGEST_NAME: usize = 55 - "ray--worker".len();

static TPU_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern("(?:v|tpu)[0-9]+[a-zA-Z]*-[0-9]+"));
static GENERATION: LazyLock<Regex> =
    LazyLock::new(|| pattern("V5LITE_POD|V[0-9]+[a-zA-Z]+|V[014-9]|V[0-9]{2,}"));
static TOPOLOGY: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+x[0-9]+(?:x[0-9]+)?"));

fn is_tpu(node: Gce) -> bool {
    node.machine_type().is_absent()
        && !(node.accelerator_type().is_absent() && node.accelerator().is_absent())
}

/// Ray adds a network to the types that lack one, unless every type has one in either form.
pub(super) fn adds_network(config: Config) -> bool {
    config
        .node_types()
        .map(VmNodeType::config::<Gce>)
        .any(|node| node.interfaces().is_absent() && node.network().is_absent())
}

pub(super) fn check(config: Config, report: &mut Report) {
    let provider = config.provider();
    let why = format!("; {STOPS}");
    let adds_network = adds_network(config);
    if let Some(finding) = require(provider.project(), &format!(" or empty{why}"), report) {
        finding.help("set it to the id of your project");
    }
    require(provider.zones(), &why, report);
    if adds_network || config.auth().private_key().is_absent() {
        require(provider.region(), &why, report);
    }
    check_name(config, report);
    for node_type in config
        .node_types()
        .filter(|node_type| node_type.spec.config().is_set())
    {
        let node: Gce = node_type.config();
        check_machine(node, report);
        check_maintenance(node_type, report);
        if provider.internal_ips().is_true()
            && adds_network
            && !is_tpu(node)
            && node.interfaces().is_absent()
        {
            let when = format!(
                "when it creates the nodes for {}: its default interface still gets an external IP",
                quote(node_type.name)
            );
            if let Some(finding) = report_ignored(provider.internal_ips(), &when, report) {
                finding.help("give each node type `networkInterfaces` without `accessConfigs`");
            }
        }
    }
}

fn check_name(config: Config, report: &mut Report) {
    let length = config.name().text().chars().count();
    if length <= LONGEST_NAME {
        return;
    }
    // The head's name ends in `head`, not `worker`, so it may fit where a worker's does not.
    let head_fits = length <= LONGEST_NAME + "worker".len() - "head".len();
    if head_fits
        && config
            .node_types()
            .all(|node_type| node_type.max() == Some(0))
    {
        return;
    }
    let (outcome, doubt) = if head_fits {
        (
            "`ray up` will succeed, but no worker will start",
            config.workers_doubt(),
        )
    } else {
        (STOPS, None)
    };
    report
        .add(
            &INVALID_VALUE,
            config.name(),
            format!(
                "the name has {length} characters, and on GCP the limit is {LONGEST_NAME}; \
                 {outcome}"
            ),
        )
        .help("shorten it")
        .doubt(doubt);
}

fn check_machine(node: Gce, report: &mut Report) {
    // A TPU is asked for in one of two ways: by a type such as `v4-8`, or by generation and
    // topology.
    let by_type = node.accelerator_type();
    let by_topology = node.accelerator();
    if !is_tpu(node) {
        require(
            node.machine_type(),
            &format!(", and there is no TPU in `acceleratorType` or `acceleratorConfig`; {STOPS}"),
            report,
        );
        for tpu in [by_type, *by_topology] {
            let when = "beside `machineType`, and asks for an ordinary machine";
            if let Some(finding) = report_ignored(tpu, when, report) {
                finding.help("for a TPU remove `machineType`; a GPU goes in `guestAccelerators`");
            }
        }
    } else if by_type.is_set() && by_topology.is_set() {
        report
            .add(
                &INVALID_VALUE,
                by_topology,
                format!("`acceleratorType` and `acceleratorConfig` exclude each other; {STOPS}"),
            )
            .on_key()
            .related(by_type, "the other is set here")
            .help("keep one of them");
    } else if by_topology.is_absent() {
        check_pattern(by_type, &TPU_TYPE, "a TPU type such as `v4-8`", report);
    } else {
        check_pattern(
            by_topology.kind(),
            &GENERATION,
            "a generation from `V4` on",
            report,
        );
        check_pattern(
            by_topology.topology(),
            &TOPOLOGY,
            "a topology such as `2x2x1`",
            report,
        );
    }
}

fn check_maintenance(node_type: VmNodeType, report: &mut Report) {
    let node: Gce = node_type.config();
    // A machine type may be given as a URL.
    let machine = node.machine_type().text().rsplit('/').next();
    let series = machine.and_then(|machine| machine.split('-').next());
    let gpu = if node.gpus().has_content() {
        node.gpus()
    } else if series.is_some_and(|series| GPU_SERIES.contains(&series)) {
        node.machine_type()
    } else {
        return;
    };
    if is_tpu(node) || !node.template().is_absent() {
        return;
    }

    // Ray's own examples write `scheduling` as a list of one-key maps.
    let scheduling = node.scheduling();
    let setting = |key| {
        let mut maps = scheduling.items().chain([scheduling]);
        maps.find_map(|map| map.get(key).set())
    };
    let never_migrates = setting("preemptible").is_some_and(|is| is.is_true() || is.says_true())
        || setting("provisioningModel").is_some_and(|model| model.text() != "STANDARD");
    let maintenance = setting("onHostMaintenance");
    let migrates = match maintenance {
        Some(policy) => policy.text().eq_ignore_ascii_case("MIGRATE"),
        None => !never_migrates,
    };
    if !migrates {
        return;
    }

    let message = format!(
        "a machine with a GPU cannot migrate during host maintenance, so Compute Engine refuses \
         it; {}",
        node_type.outcome()
    );
    let finding = report.add(&GPU_MIGRATES, maintenance.unwrap_or(gpu), message);
    finding.help("set `scheduling.onHostMaintenance` to `TERMINATE`");
    if maintenance.is_some() {
        finding.related(gpu, "the GPU comes from here");
    }
    let first_map = scheduling.item(0).set().unwrap_or(scheduling);
    let policy = match maintenance {
        Some(written) => written.place(),
        None => first_map.place().key("onHostMaintenance"),
    };
    finding.fix(Fix::guess(
        "Stop the machine for maintenance",
        [Patch::Set(policy, "TERMINATE".into())],
    ));
}

fn check_pattern(field: Field, form: &Regex, described: &str, report: &mut Report) {
    require(field, &format!("; {STOPS}"), report);
    if field.is_set() && !form.is_match(field.text()) {
        report
            .add(
                &INVALID_VALUE,
                field,
                format!("this is not {described}; {STOPS}"),
            )
            .help(format!("write {described}"));
    }
}

pub(super) fn launch(node_type: VmNodeType, config: Config, adds_network: bool) -> Launch {
    let node: Gce = node_type.config();
    let mut request = Request::new(node_type, *node);
    request.take("labels");
    if is_tpu(node) {
        add_tpu(&mut request, node_type, adds_network);
    } else {
        add_machine(&mut request, node_type, adds_network);
    }
    request.tag("labels", node.labels(), config);
    request.finish(if is_tpu(node) {
        "TPU nodes.create"
    } else {
        "Compute instances.insert"
    })
}

const RAY_ACCOUNT: &str = "the service account `ray-autoscaler-sa-v1`, made if need be";

fn add_tpu(request: &mut Request, node_type: VmNodeType, adds_network: bool) {
    let node: Gce = node_type.config();
    request.drop(
        "networkInterfaces",
        node.interfaces(),
        "a TPU's network goes in `networkConfig`",
    );
    if adds_network && node.network().is_absent() {
        request.fill(
            "networkConfig.subnetwork",
            Node::default(),
            Source::Account,
            "the region's first subnet",
        );
    }
    if node.network().get("enableExternalIps").is_absent() {
        request.fill("networkConfig.enableExternalIps", true, Source::Default, "");
    }
    let accounts = node.accounts();
    let first = accounts.item(0);
    request.take("serviceAccounts");
    if first.is_set() {
        let account = node!({"email": (first.get("email")), "scope": (first.get("scopes"))});
        request.force(
            "serviceAccount",
            account,
            Source::Yours,
            "it sends the first of `serviceAccounts`",
        );
        request.drop(
            "serviceAccounts[1]",
            accounts.item(1),
            "a TPU takes only the first of them",
        );
    } else if node_type.is_head {
        request
            .force(
                "serviceAccount",
                Node::default(),
                Source::Account,
                RAY_ACCOUNT,
            )
            .help = Some("list yours in `serviceAccounts`");
    }
}

fn add_machine(request: &mut Request, node_type: VmNodeType, adds_network: bool) {
    let node: Gce = node_type.config();
    request.drop(
        "networkConfig",
        node.network(),
        "only a TPU has it; a machine's network goes in `networkInterfaces`",
    );
    request.force(
        "name",
        Node::default(),
        Source::Default,
        "a name made of the cluster's and a random suffix",
    );
    if adds_network {
        request.fill(
            "networkInterfaces",
            Node::default(),
            Source::Account,
            "the region's first subnet, with an external IP",
        );
    }
    if node_type.is_head {
        request.fill(
            "serviceAccounts",
            Node::default(),
            Source::Account,
            RAY_ACCOUNT,
        );
    }
}
