//! Volumes, and the sources that Kubernetes itself fills.

use std::collections::HashSet;

use rayward_base::finding::{Fix, Patch, quote, rules};
use rayward_base::kube::syntax::{at_most, dns_label};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Claim, File, Files, ImageSource, Pod, PodSpec, Volume};

use super::changes::{
    IMAGE_VOLUMES, POD_CERTIFICATES, TEMPLATE_NEEDS_IMAGE_REFERENCE, TRUST_BUNDLES,
};
use super::faults::{Check, Faults, field_name};
use super::formats::{descending_path, file_path};
use super::spec::Form;
use super::{certificates, claim, env, metadata, storage};

rules! {
    /// A volume is not one that Kubernetes accepts.
    ///
    /// A volume has a name of lower-case letters, digits and `-`, and one source. The paths of its
    /// files are relative. File modes are octal and need their leading zero: `0755`, or 493 in
    /// JSON.
    INVALID_VOLUME = "invalid-volume", Pod, Error {
        mirrors: "Kubernetes validation.ValidateVolumes",
        scope: Pod,
        bad: r"
volumes:
  - name: scripts
    configMap:
      name: scripts
      defaultMode: 755",
        good: r"
volumes:
  - name: scripts
    configMap:
      name: scripts
      defaultMode: 0755",
    }
}

const HOST_PATH_TYPES: &[&str] = &[
    "",
    "Directory",
    "DirectoryOrCreate",
    "File",
    "FileOrCreate",
    "Socket",
    "CharDevice",
    "BlockDevice",
];
const POD_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "metadata.labels",
    "metadata.annotations",
];

/// What the API server does with an image volume and its mounts. The checks of volumes and mounts
/// run first without them, for every version, and then again for the versions that keep them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Images {
    Dropped,
    Kept,
}

impl Images {
    pub fn keeps(self, volume: Volume) -> bool {
        self == Self::Kept || volume.image().is_absent()
    }
}

pub(super) fn has_images(spec: PodSpec) -> bool {
    spec.volumes().iter().any(|volume| volume.image().is_set())
}

fn kept_volumes(spec: PodSpec<'_>, images: Images) -> impl Iterator<Item = Volume<'_>> {
    spec.volumes()
        .iter()
        .filter(move |volume| images.keeps(*volume))
}

pub(super) fn check(pod: Pod, form: Form, faults: &mut Faults) {
    let check = &mut faults.under(&INVALID_VOLUME);
    check_volumes(pod, Images::Dropped, check);
    if has_images(pod.spec()) {
        check.since(IMAGE_VOLUMES, |check| {
            check_volumes(pod, Images::Kept, check);
            for volume in pod.spec().volumes().iter() {
                check_image(volume.image(), form, check);
            }
        });
    }
}

fn check_image(image: ImageSource, form: Form, check: &mut Check) {
    if !image.is_set() {
        return;
    }
    check.one_of(image.pull_policy(), &["Always", "IfNotPresent", "Never"]);
    if form == Form::Pod {
        check.filled(image.reference());
    } else {
        check.since(TEMPLATE_NEEDS_IMAGE_REFERENCE, |check| {
            check.filled(image.reference());
        });
    }
}

fn check_volumes(pod: Pod, images: Images, check: &mut Check) {
    check.unique(
        "volume name",
        kept_volumes(pod.spec(), images).map(Volume::name),
    );
    for volume in kept_volumes(pod.spec(), images) {
        check.required(volume.name(), dns_label);
        // KubeRay gives every Pod such volumes, and nothing further down is about them.
        if volume.empty_dir().is_set() && volume.name().is_set() && volume.entries().len() == 2 {
            check_local(volume, check);
            continue;
        }
        check.at_most_one(volume.sources());
        for field in volume.essential_fields() {
            check.filled(field);
        }
        check_local(volume, check);
        check_files(volume, check);
        storage::check(volume, check);
        if volume.ephemeral().is_set() {
            check_claim_template(volume.ephemeral().template(), check);
        }
    }
    // A Pod with a generated name has no name yet to make those of its claims from.
    if pod.metadata().name().is_written() {
        check_claim_names(pod, images, check);
    }
}

fn check_local(volume: Volume, check: &mut Check) {
    let size = volume.empty_dir().size_limit();
    if size.quantity().is_some_and(|size| size.is_negative()) {
        check.refuse(size, format!("{} is negative", field_name(size)));
    }
    check.syntax(volume.host_path().path(), descending_path);
    check.one_of(volume.host_path().kind(), HOST_PATH_TYPES);
}

fn check_files(volume: Volume, check: &mut Check) {
    for files in [
        volume.secret(),
        volume.config_map(),
        volume.downward_api(),
        volume.projected(),
    ] {
        check_mode(files.default_mode(), check);
    }
    check_items(
        [volume.secret(), volume.config_map()],
        volume.downward_api(),
        check,
    );
    check_projected(volume, check);
}

fn check_projected(volume: Volume, check: &mut Check) {
    let sources = volume.projected().sources();
    for source in sources.iter() {
        let stored = [source.secret(), source.config_map()];
        let token = source.token();
        check.at_most_one([
            *source.secret(),
            *source.config_map(),
            *source.downward_api(),
            *token,
        ]);
        for files in stored {
            if files.is_set() {
                check.filled(files.name());
            }
        }
        check_items(stored, source.downward_api(), check);
        if token.is_set() {
            check.required(token.path(), file_path);
            // From ten minutes to 2^32 seconds.
            check.within(token.expiration(), 600..=1 << 32);
        }
    }
    let parts = sources
        .iter()
        .flat_map(|source| [source.secret(), source.config_map(), source.downward_api()]);
    let paths = parts.flat_map(|files| files.items().iter()).map(File::path);
    check.unique("path", paths.clone());

    // Both kinds of certificate are on from the same version, so they are checked together.
    check.since(TRUST_BUNDLES, |check| {
        check.since(POD_CERTIFICATES, |check| {
            for source in sources.iter() {
                check.at_most_one(source.entries().map(|(_, part)| part));
                certificates::check_trust_bundle(source.trust_bundle(), check);
                certificates::check_pod_certificate(source.certificate(), check);
            }
            let bundles = sources.iter().map(|source| source.trust_bundle().path());
            let own = sources
                .iter()
                .flat_map(|source| certificates::paths(source.certificate()));
            check.unique("path", paths.chain(bundles).chain(own));
        });
    });
}

/// The files that are `stored` in a Secret or ConfigMap, and those that describe the Pod.
fn check_items(stored: [Files; 2], described: Files, check: &mut Check) {
    let stored = stored.into_iter().flat_map(|files| files.items().iter());
    for file in stored.clone() {
        check.filled(file.key());
    }
    for file in described.items().iter() {
        let resource = file.resource_field_ref();
        check.exactly_one(*file, &[*file.field_ref(), *resource]);
        env::check_field_ref(file.field_ref(), POD_FIELDS, check);
        env::check_resource_ref(resource, check);
        if resource.is_set() {
            check.filled(resource.container());
        }
    }
    for file in stored.chain(described.items().iter()) {
        check.required(file.path(), file_path);
        check_mode(file.mode(), check);
    }
}

fn check_mode(mode: Field, check: &mut Check) {
    let Some(number) = mode.int().filter(|number| !(0..=0o777).contains(number)) else {
        return;
    };
    let finding = check.refuse(
        mode,
        format!(
            "{} is {number}, but a file mode is from 0 to 511 (`0777`)",
            field_name(mode)
        ),
    );
    // `644` was most likely meant as the octal `0644`, which is 420.
    if let Ok(meant) = i64::from_str_radix(&number.to_string(), 8)
        && (0..=0o777).contains(&meant)
    {
        finding.help(format!(
            "without a leading zero the number is decimal: write `0{number}`, or {meant}"
        ));
        finding.fix(Fix::guess(
            format!("Write {meant}, which is `0{number}`"),
            [Patch::Set(mode.place(), meant.into())],
        ));
    }
}

fn check_claim_template(template: Claim, check: &mut Check) {
    if !check.filled(*template) {
        return;
    }
    let metadata = template.metadata();
    for field in [metadata.name(), metadata.namespace(), metadata.finalizers()]
        .into_iter()
        .filter_map(Field::set)
    {
        check
            .refuse(
                field,
                format!(
                    "{} is not allowed in the template of a claim",
                    field_name(field)
                ),
            )
            .help("keep only `labels` and `annotations`");
    }
    metadata::check_template(metadata, check.faults);
    claim::check(template.spec(), check.faults);
}

/// An ephemeral volume's claim is named after the Pod and the volume.
fn check_claim_names(pod: Pod, images: Images, check: &mut Check) {
    let mut made = HashSet::new();
    for volume in kept_volumes(pod.spec(), images).filter(|volume| volume.ephemeral().is_set()) {
        let claim = format!("{}-{}", pod.metadata().name().text(), volume.name().text());
        check.syntax(volume.name(), |_| {
            at_most(&claim, 253).map_err(|fault| format!("gives a claim whose name {fault}"))
        });
        made.insert(claim);
    }
    for volume in kept_volumes(pod.spec(), images) {
        let claim = volume.claim().name();
        if !made.contains(claim.text()) {
            continue;
        }
        check.refuse(
            claim,
            format!(
                "the claim {} belongs to an ephemeral volume of this Pod",
                quote(claim.text())
            ),
        );
    }
}
