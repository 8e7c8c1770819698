//! A runtime environment.

use rayward_text::record;
use rayward_text::shape::{Others, Shape};

use super::values::{ANY, BOOLEAN, LIMIT, MAP, TEXT, TEXT_BY_NAME, TEXTS};

/// A runtime environment. Ray keeps other keys for plugins.
pub static RUNTIME_ENV: Shape = record! { Others::Ignored;
    /// The folder that the code runs in: the URI of an archive, or a folder of a job's submitter.
    working_dir: TEXT [nullable: true],
    /// Further Python modules to import from, each an archive or a wheel.
    py_modules: TEXTS [nullable: true],
    /// Patterns of files to leave out when a local folder is uploaded.
    excludes: TEXTS [nullable: true],
    /// Environment variables of the workers. Each value is a string.
    env_vars: TEXT_BY_NAME [nullable: true],
    /// Packages that pip installs on each node before the code runs.
    pip: PIP [nullable: true],
    /// Packages that uv installs on each node before the code runs.
    uv: UV [nullable: true],
    /// A conda environment: its name, its file, or what such a file holds.
    conda: TEXT_OR_MAP [nullable: true],
    /// An image in which Podman runs the workers, inside the Pod.
    image_uri: TEXT [nullable: true],
    /// The older form of `image_uri`, with options for Podman.
    container: ANY,
    /// The command that starts a worker's Python, such as `uv run`.
    py_executable: TEXT [nullable: true],
    /// The import path of a function that each worker calls as it starts.
    worker_process_setup_hook: TEXT [nullable: true],
    /// Modules that a worker imports before it takes any work.
    preload_modules: ANY [since: Some(61)],
    /// Archives for the class path of Java workers.
    java_jars: ANY,
    /// Runs the workers under NVIDIA's profiler.
    nsight: ANY,
    /// Runs the workers under AMD's profiler.
    rocprof_sys: ANY [since: Some(48)],
    /// How the environment itself is set up.
    config: SETUP [nullable: true],
};

const TEXT_OR_MAP: Shape = Shape::Either(&[TEXT, MAP]);
const TEXTS_OR_FILE: Shape = Shape::Either(&[TEXTS, TEXT]);
const PIP: Shape = Shape::Either(&[TEXTS, TEXT, PIP_OPTIONS]);
const UV: Shape = Shape::Either(&[TEXTS, TEXT, UV_OPTIONS]);

const PIP_OPTIONS: Shape = record! { Others::Refused;
    /// The requirements, or the name of their file.
    packages: TEXTS_OR_FILE [required: true],
    /// Whether to look for conflicts between the packages afterwards.
    pip_check: BOOLEAN,
    /// The pip to install with, as a constraint such as `==24.0`.
    pip_version: TEXT,
    /// Flags for `pip install`.
    pip_install_options: TEXTS [since: Some(49)],
};

const UV_OPTIONS: Shape = record! { Others::Refused;
    /// The requirements.
    packages: TEXTS [required: true],
    /// Whether to look for conflicts between the packages afterwards.
    uv_check: BOOLEAN,
    /// The uv to install with, as a constraint such as `==0.5.0`.
    uv_version: TEXT,
    /// Flags for `uv pip install`.
    uv_pip_install_options: TEXTS,
};

const SETUP: Shape = record! { Others::Ignored;
    /// How long the setup may take on one node.
    setup_timeout_seconds: LIMIT,
    /// Whether each node sets up at once, or only when it gets work.
    eager_install: BOOLEAN,
    /// Log files of the setup for the dashboard to show.
    log_files: TEXTS [nullable: true],
};
