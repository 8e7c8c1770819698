//! Builds the programs in `go/` against one release of KubeRay's Go module.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayward_core::settings::Release;
use xshell::{Shell, cmd};

use crate::tools;

const KUBERAY: &str = "github.com/ray-project/kuberay/ray-operator";
/// Releases up to this one are built with the Kubernetes libraries of the newest, which saves most of
/// their build. Their own CRDs still decide which fields reach them. 1.6 and 1.7 cannot be: they use
/// `workloadRef` and `scheduling/v1alpha2`, which those libraries have dropped.
const LAST_TO_BORROW: Release = Release::V1_5;
/// Debug information, and optimising Kubernetes' generated code, would take most of a build's time.
const LEAN: [&str; 4] = [
    "-gcflags=all=-dwarf=false",
    "-gcflags=k8s.io/api/...=-dwarf=false -N -l",
    "-gcflags=k8s.io/client-go/...=-dwarf=false -N -l",
    "-ldflags=-w",
];

/// A Go module in the cache that requires one KubeRay release.
pub struct Module {
    sh: Shell,
    go: PathBuf,
    release: Release,
}

impl Module {
    /// The module for `release`, made on first use.
    pub fn new(release: Release) -> Result<Self> {
        let (sh, tag) = (Shell::new()?, release.tag());
        sh.change_dir(sh.create_dir(tools::cache("kuberay")?.join(&tag))?);
        let is_new = !sh.path_exists("go.mod");
        let module = Self {
            sh,
            go: tools::go()?,
            release,
        };
        if is_new && release <= LAST_TO_BORROW {
            module.borrow_libraries()?;
        } else if is_new {
            let text = format!("module conformance\n\ngo 1.26.0\n\nrequire {KUBERAY} {tag}\n");
            module.sh.write_file("go.mod", text)?;
        }
        Ok(module)
    }

    /// Writes a `go.mod` with the libraries of the newest release, whose builds are in Go's cache.
    fn borrow_libraries(&self) -> Result<()> {
        let Self { sh, go, release } = self;
        let source = self.download(*release)?;
        sh.remove_path("ray-operator")?;
        cmd!(sh, "cp -R {source} ray-operator").quiet().run()?;
        cmd!(sh, "chmod -R u+w ray-operator").quiet().run()?;
        // The only code that no longer compiles registers the webhooks, and the oracle never runs it.
        for file in sh.read_dir("ray-operator/pkg/webhooks/v1")? {
            let text = sh
                .read_file(&file)?
                .replace("ManagedBy(mgr).\n\t\tFor(", "ManagedBy(mgr, ")
                .replace("WithValidator(", "WithCustomValidator(");
            sh.write_file(file, text)?;
        }
        let newest = sh.read_file(self.download(Release::NEWEST)?.join("go.mod"))?;
        sh.write_file("go.mod", newest)?;
        let tag = release.tag();
        let edit = cmd!(
            sh,
            "{go} mod edit -module=conformance -require={KUBERAY}@{tag}"
        );
        Ok(edit
            .arg(format!("-replace={KUBERAY}=./ray-operator"))
            .quiet()
            .run()?)
    }

    /// The folder of a release's source in Go's module cache.
    fn download(&self, release: Release) -> Result<PathBuf> {
        let Self { sh, go, .. } = self;
        let tag = release.tag();
        let answer = cmd!(sh, "{go} mod download -json {KUBERAY}@{tag}").read()?;
        let answer: serde_json::Value = serde_json::from_str(&answer)?;
        Ok(answer["Dir"].as_str().context("Go names no folder")?.into())
    }

    /// Compiles `go/<program>` with the build tag `kuberay<release>`. The first build takes
    /// minutes.
    pub fn build(&self, program: &str) -> Result<PathBuf> {
        let binary = self.sh.current_dir().join("bin").join(program);
        self.run(&["build", &format!("-o={}", binary.display())], program)?;
        Ok(binary)
    }

    /// Compiles the release's own operator.
    pub fn build_operator(&self) -> Result<PathBuf> {
        let Self { sh, go, .. } = self;
        let binary = sh.current_dir().join("bin/operator");
        let command = cmd!(sh, "{go} build -o={binary} -mod=mod {LEAN...} {KUBERAY}");
        command.env("CGO_ENABLED", "0").quiet().run()?;
        Ok(binary)
    }

    /// Runs `go vet` on every program.
    pub fn vet(&self) -> Result<()> {
        ["fields", "oracle"]
            .into_iter()
            .try_for_each(|program| self.run(&["vet"], program))
    }

    fn run(&self, command: &[&str], program: &str) -> Result<()> {
        let (Self { sh, go, .. }, release) = (self, self.release.name());
        sh.remove_path(program)?;
        let folder = sh.create_dir(program)?;
        for source in sh.read_dir(tools::project("tests/conformance/go").join(program))? {
            sh.copy_file(source, &folder)?;
        }
        let command = cmd!(
            sh,
            "{go} {command...} -mod=mod {LEAN...} -tags=kuberay{release} ./{program}"
        );
        Ok(command.env("CGO_ENABLED", "0").quiet().run()?)
    }

    /// The folder that holds the release's CRDs.
    pub fn crds(&self) -> Result<PathBuf> {
        Ok(self.download(self.release)?.join("config/crd/bases"))
    }
}
