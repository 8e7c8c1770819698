# What shows each rule on a running Ray: the questions about its two examples, and the answers that
# its page promises. python/running/questions.py says how each question is answered.

# `ray start` and its flags

unknown-start-param:
  bad: {worker: exits with 2}
  good: {worker: joins}
invalid-start-param:
  bad: {worker: exits with 2}
  good: {worker: joins}
head-only-start-param:
  bad: {worker: exits with 1}
  good: {worker: joins}
unquoted-start-param:
  bad: {worker: exits with 2}
  good: {worker's resources: "4 CPU, 2 licence"}
invalid-custom-resource:
  bad: {worker: exits with 1}
  good: {worker's resources: "4 CPU, 1 licence"}
ray-port-clash:
  bad: {head: exits with 1}
  good: {head: runs}
invalid-worker-ports:
  bad: {worker: exits with 1}
  good: {worker: joins}
declared-port-mismatch:
  bad: {worker's port named metrics: is closed}
  good: {worker's port named metrics: answers}
probe-port-mismatch:
  bad: {worker: joins, worker's readiness probe: fails}
  good: {worker: joins, worker's readiness probe: passes}
loopback-node-address:
  bad: {worker: runs without a raylet}
  good: {worker: joins}
host-network-port-clash:
  bad: {worker's agent: leaves its port to another Pod}
  good: {worker's agent: listens on its port}
auth-token-missing:
  bad: {head: exits with 1}
  good: {head: runs}

# The container

command-blocks-ray-start:
  bad: {worker: runs without a raylet}
  good: {worker: joins}
command-loses-quoting:
  bad: {worker's package: is missing}
  good: {worker's package: is installed}
command-breaks-ray-start:
  bad: {worker: exits with 2}
  good: {worker's package: is installed}
start-line-not-evaluated:
  bad: {worker: exits with 1}
  good: {worker's resources: "4 CPU, 2 licence"}
start-params-unused:
  bad: {worker's resources: 4 CPU}
  good: {worker's resources: 2 CPU}
ray-not-kept-running:
  bad: {"worker's container, later": exits with 0}
  good: {worker: joins, "worker's container, later": runs}
ray-container-not-first:
  bad: {worker: exits with 127}
  good: {worker: joins}
image-without-ray:
  bad: {worker: exits with 127}
  good: {worker: joins}
read-only-temp-dir:
  bad: {worker: exits with 1}
  good: {worker: joins}
miscased-ray-variable:
  bad: {worker's memory threshold: is 0.95}
  good: {worker's memory threshold: is 0.90}

# Memory

object-store-too-small:
  bad: {worker: exits with 1}
  good: {worker: joins}
head-memory-too-small:
  bad: {head's processes: exceed its limit}
  good: {head's processes: fit its limit}
ray-memory-above-limit:
  bad: {worker: exits with 1}
  good: {worker: joins}
shared-memory-too-small:
  bad: {worker's object store: is on disk}
  good: {worker's object store: is in shared memory}
memory-request-without-limit:
  bad: {worker's memory for Ray: is above 8 GiB}
  good: {worker's memory for Ray: is at most 8 GiB}

# GPUs

gpus-without-devices:
  bad: {worker's resources: "4 CPU, 1 GPU", worker's devices: 0 found}
  good: {worker's resources: "4 CPU, 1 GPU", worker's devices: 1 found}
gpus-left-idle:
  bad: {worker's resources: "4 CPU, 1 GPU", worker's devices: 4 found}
  good: {worker's resources: "4 CPU, 4 GPU", worker's devices: 4 found}
gpu-limit-missing:
  bad: {worker's resources: 4 CPU}
  good: {worker's resources: "4 CPU, 1 GPU"}
visible-devices-mismatch:
  bad: {worker: exits with 1}
  good: {worker's resources: "4 CPU, 2 GPU"}

# Versions

ray-version-mismatch:
  bad: {worker's check of the head: fails, worker: exits with 1}
  good: {worker's check of the head: passes, worker: joins}
python-version-mismatch:
  bad: {worker's check of the head: passes, worker: exits with 1}
  good: {worker's check of the head: passes, worker: joins}
stale-ray-version:
  bad: {head: runs, head's readiness probe: fails}
  good: {head: runs, head's readiness probe: passes}
ray-too-old:
  bad: {head: exits with 1}
  good: {head: runs}

# The autoscaler

autoscaler-wrong-gcs-port:
  bad: {worker: joins, autoscaler: never reads the Pods}
  good: {autoscaler: runs}
autoscaler-without-token:
  bad: {autoscaler: exits with 1}
  good: {autoscaler: runs}
autoscaler-cannot-read-group:
  bad: {autoscaler: exits with 1}
  good: {autoscaler: runs}

# Jobs

demand-fits-no-pod:
  bad: {every worker: joins, job: stays pending}
  good: {every worker: joins, job: succeeds}
cluster-without-cpus:
  bad: {task for a CPU: stays pending}
  good: {worker: joins, task for a CPU: starts}
invalid-entrypoint-resources:
  bad: {submitter: exits with 1, job: is never submitted}
  good: {job: succeeds}
entrypoint-runs-in-submitter:
  bad: {script: runs in the submitter}
  good: {job: succeeds, script: runs in the job}
invalid-entrypoint:
  bad: {submitter: exits with 2, job: is never submitted}
  good: {job: succeeds}
entrypoint-expanded-early:
  bad: {script's arguments: '["--epochs"]'}
  good: {script's arguments: '["--epochs", "3"]'}
entrypoint-not-mounted:
  bad: {worker: joins, job: fails, script: never runs}
  good: {job: succeeds, script: runs in the job}
entrypoint-requoted:
  bad: {script's arguments: '["select * from "]'}
  good: {script's arguments: '["select * from `sales`"]'}
dashboard-unreachable:
  bad: {submitter: exits with 1, job: is never submitted}
  good: {job: succeeds}
unknown-runtime-env-key:
  bad: {job: succeeds, script's variable MODE: is unset}
  good: {job: succeeds, script's variable MODE: is train}
invalid-runtime-env:
  bad: {submitter: exits with 1, job: is never submitted}
  good: {job: succeeds}

# Serve

unknown-serve-key:
  bad: {applications: / runs with 1 of 1 replicas}
  good: {applications: /model runs with 1 of 1 replicas}
invalid-serve-config:
  bad: {Serve: refuses the config with 400}
  good: {applications: / runs with 1 of 1 replicas}
duplicate-serve-application:
  bad: {Serve: refuses the config with 400}
  good: {applications: /large runs with 1 of 1 replicas; /small runs with 1 of 1 replicas}
fixed-and-autoscaled-replicas:
  bad: {Serve: refuses the config with 400}
  good: {applications: / runs with 1 of 1 replicas}
replicas-exceed-cluster:
  bad: {every worker: joins, applications: / stays deploying with 5 of 6 replicas}
  good: {every worker: joins, applications: / runs with 5 of 5 replicas}
actor-exceeds-bundle:
  bad: {worker: joins, applications: one fails}
  good: {worker: joins, applications: / runs with 1 of 1 replicas}
unknown-accelerator-type:
  bad: {worker: joins, applications: / stays deploying with 0 of 1 replicas}
  good: {worker: joins, applications: / runs with 1 of 1 replicas}
head-waits-for-serve:
  bad: {head's readiness probe: fails}
  good: {head's readiness probe: passes}
serve-proxy-unreachable:
  bad: {every worker: joins, applications: / runs with 2 of 2 replicas, worker's readiness probe: fails}
  good: {every worker: joins, applications: / runs with 2 of 2 replicas, worker's readiness probe: passes}
serve-port-mismatch:
  bad: {head's port behind the Serve Service: is closed}
  good: {head's port behind the Serve Service: answers}
