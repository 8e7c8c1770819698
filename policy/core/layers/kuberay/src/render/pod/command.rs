//! The Ray container's command.

use rayward_base::settings::Release;
use rayward_base::tree::node;

use super::PodBuilder;
use crate::render::container::bash;
use crate::render::keys;

impl PodBuilder<'_> {
    /// Makes the container run the user's command and then `ray_start`. False if KubeRay leaves the
    /// command alone.
    pub(super) fn wrap_command(&mut self, ray_start: &str) -> bool {
        let given = self.written;
        // KubeRay puts a space on both sides of each word, and quotes nothing.
        let own: String = given
            .words()
            .flat_map(|word| [" ", word.text(), " "])
            .collect();
        let annotations = self.view().metadata().annotations();
        if own.contains("ray start") || annotations.get(keys::OVERWRITE_COMMAND).says_true() {
            return false;
        }
        let open_files = if self.context.since(Release::V1_7) {
            "${RAY_START_ULIMIT_OPEN_FILES:-65536}"
        } else {
            "65536"
        };
        let then = if own.is_empty() { "" } else { " && " };
        let script = [&own, then, "ulimit -n ", open_files, "; ", ray_start].concat();
        let cause = [given.command(), given.args()]
            .into_iter()
            .find(|words| words.has_content())
            .unwrap_or(*given);
        let why = cause.causes(
            "KubeRay runs the container's own command and args, joined by spaces, and then `ray \
             start`",
        );
        let shell = bash("", self.context.target).because(&why);
        self.ray_container_mut().set("command", shell);
        self.ray_container_mut()
            .set("args", node!([script]).because(&why));
        true
    }
}
