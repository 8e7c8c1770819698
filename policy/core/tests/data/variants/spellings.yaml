# Faults of the other files in further spellings, and their near misses.
command-blocks-ray-start:
  caught:
    - container: {args: ['bash -c "sleep infinity"']}
    - container: {command: [bash, -c], args: ['"tail -f /dev/null"']}
    - container: {args: ["/bin/sh -euo pipefail -c 'cd /app && exec jupyter lab'"]}
    - container: {args: ["bash -lc 'serve run app:model'"]}
    - container: {args: ["sleep infinity & wait"]}
    - container: {args: ["sleep 1e9 >/dev/null"]}
    - container: {args: [tail -fn0 /var/log/app]}
    - container: {args: ["until false; do sleep 1; done"]}
    - container: {args: ["while [ 1 ]; do sleep 1; done"]}
    - container: {args: [uv run uvicorn app:app]}
    - container: {args: [python3.11 -u -m jupyter lab]}
    - container: {command: [/usr/bin/tini, --, streamlit, run, app.py]}
    - container: {args: ["ray job submit --address http://127.0.0.1:8265 -- python a.py"]}
  spared:
    - container: {args: ["bash -c 'exec ./setup.sh'"]}
    - container: {args: ["bash -c 'sleep infinity &'"]}
    - container: {args: ["bash -c 'sleep infinity' & true"]}
    - container: {args: ["bash -c 'ray status' || true"]}
    - container: {args: ["./download.sh & wait"]}
    - container: {args: ["RAY_ADDRESS=http://other:8265 ray job list"]}
    - container: {args: [tail -n 5 /etc/hosts]}
    - container: {args: ["exec >/tmp/log"]}
command-loses-quoting:
  caught:
    - container: {command: [/usr/bin/env, bash, -lc, pip install emoji]}
    - container: {command: [bash, -euo, pipefail, -ec, pip install emoji]}
    - container: {command: [tini, --, sh, -ec], args: [pip install emoji]}
ray-not-kept-running:
  caught:
    - container: {command: [bash, -o, pipefail, -c, ray start --address=head:6379]}
  spared:
    - worker:
        template:
          metadata: {annotations: {ray.io/overwrite-container-cmd: "true"}}
          spec: {containers: [{command: [bash, -c, exec /start.sh]}]}
image-without-ray:
  caught:
    - container: {image: "public.ecr.aws/docker/library/python:3.11"}
    - container: {image: "mirror.gcr.io/python:3.12-slim"}
    - container: {image: "registry.example.com/docker-hub/ubuntu:24.04"}
    - container: {image: "nvcr.io/nvidia/cuda:12.4.1-runtime-ubuntu22.04"}
    - container: {image: "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime"}
    - container: {image: "python:3.11", args: [pip install ray]}
    - spec:
        enableInTreeAutoscaling: true
        headGroupSpec: {template: &installs {spec: {containers: [{image: "python:3.11", args: [pip install ray]}]}}}
    - job: {spec: {rayClusterSpec: {headGroupSpec: {template: *installs}}}}
  spared:
    - container: {image: "registry.example.com/library/python:3.11-ray"}
    - container: {image: "registry.example.com/team/pytorch:1"}
ray-container-not-first:
  caught:
    - pod: {containers: [{name: logs, image: fluent/fluent-bit}, {name: ray-container, image: "example.com/app:1"}]}
ray-version-mismatch:
  caught:
    - container: {image: "mirror.example.com/rayproject/ray:latest"}
python-version-mismatch:
  caught:
    - spec:
        headGroupSpec: {template: {spec: {containers: [{image: "mirror.gcr.io/rayproject/ray:2.56.0"}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{image: "mirror.gcr.io/rayproject/ray:2.56.0-py312"}]}}}]
dashboard-unreachable:
  caught:
    - job: {spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {include-dashboard: "no"}}}}}
    - job: {spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {dashboard-host: "'127.0.0.1'"}}}}}
    - job: {spec: {rayClusterSpec: {headGroupSpec: {template: {spec: {containers: [{command: [bash, -c, ray start --head --block]}]}}}}}}
    - service:
        spec:
          rayClusterConfig:
            headGroupSpec:
              template: {spec: {containers: [{command: [bash, -c, ray start --head --include-dashboard false --block]}]}}
  spared:
    - head: {template: {spec: {containers: [{command: [bash, -c, ray start --head --dashboard-host 0.0.0.0 --block]}]}}}
    - head: {template: {spec: {containers: [{command: [bash, -c, ray start --head $FLAGS --block]}]}}}
loopback-node-address:
  caught:
    - worker: {rayStartParams: {address: "0.0.0.0:6379"}}
    - worker: {rayStartParams: {address: "'[::1]:6379'"}}
    - container: {command: [bash, -c, "ray start --address localhost:6379 --block"]}
unusable-redis-address:
  caught:
    - spec: {gcsFaultToleranceOptions: {redisAddress: "redis://0.0.0.0:6379"}}
    - spec: {gcsFaultToleranceOptions: {redisAddress: "[::1]:6379"}}
probe-port-mismatch:
  caught:
    - container: {livenessProbe: {exec: {command: [curl, -f, "http://localhost:8265"]}}}
    - container: {livenessProbe: {exec: {command: [bash, -c, "wget -q -O- 0.0.0.0:8265/api/gcs_healthz | grep success"]}}}
    - container: {livenessProbe: {exec: {command: [ray, health-check, "--address=127.0.0.1:6379"]}}}
  spared:
    - container: {livenessProbe: {exec: {command: [curl, -f, "http://head:8265/api/gcs_healthz"]}}}
missing-connection-settings:
  caught:
    - alone: true
      spec:
        headGroupSpec: {template: {spec: {containers: [{env: [&mode {name: RAY_AUTH_MODE, value: token}, &token {name: RAY_AUTH_TOKEN, valueFrom: {secretKeyRef: {name: ray, key: token}}}]}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{env: [*mode]}]}}}]
    - alone: true
      spec:
        headGroupSpec: {template: {spec: {containers: [{env: [*mode, *token]}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{env: [{name: RAY_AUTH_MODE, value: disabled}, *token]}]}}}]
    - job:
        spec:
          entrypoint: null
          rayClusterSpec: &guarded {authOptions: {mode: token}}
          submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: s, image: "quay.io/kuberay/submitter:v1.5.0", command: [/submitter], args: [--, python, a.py]}]}}
    - job:
        spec:
          rayClusterSpec: *guarded
          submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: s, image: "rayproject/ray:2.46.0"}]}}
  spared:
    - job:
        spec:
          entrypoint: null
          rayClusterSpec: *guarded
          submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: s, image: "quay.io/kuberay/submitter:v1.5.1", command: [/submitter], args: [--, python, a.py]}]}}
miscased-ray-variable:
  caught:
    - container: {env: [{name: RAY_dedup_logs, value: "0"}]}
    - container: {env: [{name: RAY_NUM_WORKERS_SOFT_LIMIT, value: "4"}]}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {env: [{name: RAY_GCS_SERVER_REQUEST_TIMEOUT_SECONDS, value: "90"}]}}
shared-memory-too-small:
  caught:
    - pod: {containers: [{volumeMounts: [{name: shm, mountPath: /dev/shm}]}], volumes: [{name: shm, emptyDir: {medium: ""}}]}
    - worker: {rayStartParams: {plasma-directory: /dev/shm}}
    - worker: {rayStartParams: {plasma-directory: /tmp}, template: {spec: {containers: [&gpus {resources: {limits: {nvidia.com/gpu: 2}}}]}}}
  spared:
    - worker: {rayStartParams: {plasma-directory: /tmp}}
    - worker: {rayStartParams: {plasma-directory: /tmp}, template: {spec: {hostIPC: true, containers: [*gpus]}}}
    - settings: {kuberay: "1.5"}
      worker: {rayStartParams: {plasma-directory: /tmp}, template: {spec: {containers: [*gpus]}}}
volume-above-storage-limit:
  caught:
    - pod:
        containers: [&small {resources: {limits: {ephemeral-storage: 10G}}, volumeMounts: [{name: data, mountPath: /data}]}]
        volumes: [{name: data, emptyDir: {sizeLimit: 10Gi}}]
  spared:
    - pod: {containers: [*small], volumes: [{name: data, emptyDir: {}}]}
    - pod:
        containers: [*small, {name: logs, image: busybox, resources: {limits: {ephemeral-storage: 5G}}}]
        volumes: [{name: data, emptyDir: {sizeLimit: 10Gi}}]
visible-devices-mismatch:
  caught:
    - container: {resources: &two {limits: {nvidia.com/gpu: 2}}, env: [{name: CUDA_VISIBLE_DEVICES, value: all}]}
    - container: {resources: *two, env: [{name: CUDA_VISIBLE_DEVICES, value: ""}]}
    - container: {resources: *two, env: [{name: CUDA_VISIBLE_DEVICES, value: "2,3"}]}
  spared:
    - container: {resources: *two, env: [{name: CUDA_VISIBLE_DEVICES, value: "1,0"}]}
    - container: {env: [{name: CUDA_VISIBLE_DEVICES, value: ""}]}
head-waits-for-serve:
  caught:
    - service: {spec: {rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{startupProbe: {tcpSocket: {port: 8000}}}]}}}}}}
    - service: {spec: {rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{readinessProbe: {exec: {command: [curl, -f, "localhost:8000/-/routes"]}}}]}}}}}}
    - service:
        spec:
          rayClusterConfig:
            headGroupSpec:
              template:
                spec:
                  containers:
                    - ports: [{name: serve, containerPort: 8000}, {name: dashboard, containerPort: 8265}, {name: gcs, containerPort: 6379}]
                      readinessProbe: {httpGet: {path: /-/healthz, port: serve}}
  spared:
    - service: {spec: {rayClusterConfig: {workerGroupSpecs: [{template: {spec: {containers: [{readinessProbe: {tcpSocket: {port: 8000}}}]}}}]}}}
upgrade-cuts-requests:
  caught:
    - serve: {http_options: {request_timeout_s: 600}, applications: [{import_path: "app:model"}]}
  spared:
    - serve: {http_options: {request_timeout_s: 30}, applications: [{import_path: "app:model"}]}
service-annotation-misplaced:
  caught:
    - service: {metadata: {annotations: &internal {service.beta.kubernetes.io/azure-load-balancer-internal: "true"}}}
    - job: {metadata: {annotations: *internal}}
    - head: {template: {metadata: {annotations: *internal}}}
  spared:
    - cluster: {metadata: {annotations: *internal}, spec: {headServiceAnnotations: *internal}}
unreachable-local-path:
  caught:
    - job: {spec: {runtimeEnvYAML: "{working_dir: 's3://b/a.zip', pip: ./requirements.txt}"}}
    - job: {spec: {runtimeEnvYAML: "{working_dir: 's3://b/a.zip', pip: [-r requirements.txt]}"}}
    - job: {spec: {runtimeEnvYAML: "{working_dir: 's3://b/a.zip', conda: environment.yml}"}}
    - serve: {applications: [{import_path: "app:model", runtime_env: {working_dir: "s3://b/a.zip", uv: requirements.txt}}]}
  spared:
    - job: {spec: {runtimeEnvYAML: "{working_dir: 's3://b/a.zip', conda: base}"}}
    - job: {spec: {runtimeEnvYAML: "{working_dir: 's3://b/a.zip', pip: /opt/requirements.txt}"}}
invalid-runtime-env:
  caught:
    - job: {spec: {runtimeEnvYAML: "pip: ['Ray[serve] == 2.9.0']"}}
misspelt-topology-key:
  caught:
    - pod: {topologySpreadConstraints: [{topologyKey: kubernetes.io/node, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: &own {matchLabels: {ray.io/group: workers}}}]}
    - pod: {topologySpreadConstraints: [{topologyKey: topology.k8s.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: *own}]}
    - pod: {topologySpreadConstraints: [{topologyKey: node.kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: *own}]}
  spared:
    - pod: {topologySpreadConstraints: [{topologyKey: topology.k8s.aws/zone-id, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: *own}]}
selector-misses-pods:
  caught:
    - pod:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: rack, labelSelector: {matchExpressions: [{key: ray.io/node-type, operator: In, values: [workers]}]}}
  spared:
    - pod:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: rack, labelSelector: {matchExpressions: [{key: ray.io/group, operator: In, values: [workers, other]}]}}
refused-by-kueue:
  caught:
    - cluster: {metadata: {labels: {kueue.x-k8s.io/queue-name: Team_A}}, spec: {suspend: true}}
    - cluster: {metadata: &kueue {labels: {kueue.x-k8s.io/queue-name: research}}, spec: {suspend: true, workerGroupSpecs: [{groupName: Head}]}}
    - cluster: {metadata: *kueue, spec: {suspend: true, workerGroupSpecs: [{groupName: g5.xlarge}]}}
    - job: {metadata: *kueue, spec: {suspend: true, rayClusterSpec: {workerGroupSpecs: [{groupName: submitter}]}}}
  spared:
    - cluster: {metadata: *kueue, spec: {suspend: true, workerGroupSpecs: [{groupName: submitter}]}}
refused-by-kai:
  caught:
    - cluster: {metadata: &kai {labels: {kai.scheduler/queue: research}}, spec: {workerGroupSpecs: [{groupName: g5.xlarge}]}}
    - service: {metadata: *kai, spec: {rayClusterConfig: {workerGroupSpecs: [{groupName: gpuWorkers}]}}}
    - cluster:
        metadata: *kai
        spec: {headGroupSpec: {template: {metadata: {annotations: {kai.scheduler/topology-required-placement: rack}}}}}
  spared:
    - cluster:
        metadata: *kai
        spec:
          workerGroupSpecs:
            - template: {metadata: {annotations: {kai.scheduler/topology: racks, kai.scheduler/topology-preferred-placement: rack}}}
misspelt-scheduler-label:
  caught:
    - cluster: {metadata: {annotations: {scheduling.volcano.sh/queue-name: research}}}
    - job: {metadata: {labels: {kueue.k8s.io/queue-name: research}}}
    - service: {metadata: {labels: {kai.scheduler/queue-name: research}}}
    - cluster: {metadata: {labels: {ray.io/gang-scheduling-enable: "true"}}}
  spared:
    - cluster: {metadata: {labels: {example.com/queue-name: research, kueue.x-k8s.io/priority-class: high}}}
duplicate-container-name:
  caught:
    - job:
        spec:
          submissionMode: SidecarMode
          rayClusterSpec: &taken {headGroupSpec: {template: {spec: {containers: [{}, {name: ray-job-submitter, image: busybox}]}}}}
    - job:
        spec:
          submissionMode: SidecarMode
          rayClusterSpec: {headGroupSpec: {template: {spec: {containers: [{name: ray-job-submitter}]}}}}
    - job:
        spec:
          submissionMode: SidecarMode
          rayClusterSpec: {headGroupSpec: {template: {spec: {initContainers: [{name: ray-job-submitter, image: busybox}]}}}}
    - spec:
        enableInTreeAutoscaling: true
        headGroupSpec: {template: {spec: {containers: [{}, {name: autoscaler, image: busybox}]}}}
    - pod: {containers: [{}, {name: wait-gcs-ready, image: busybox}]}
  spared:
    - job: {spec: {rayClusterSpec: *taken}}
invalid-custom-resource:
  caught:
    - container: {command: [bash, -c, 'ray start --address=h:1 --block --resources={"a":1}']}
    - container: {command: [bash, -c, "ray start --address=h:1 --block --resources '{\"GPU\": 1}'"]}
    - container: {command: [bash, -c, "ray start --address=h:1 --block --resources='{\"a\": 0.5}'"]}
  spared:
    - container: {command: [bash, -c, "ray start --address=h:1 --block --resources='{\"a\": 1}'"]}
    - container: {command: [ray, start, "--address=h:1", --block, '--resources={"a": 1}']}
worker-without-cluster-dns:
  caught:
    - worker: {rayStartParams: {address: "demo-head-svc.ray.svc.cluster.local:6379"}, template: {spec: {hostNetwork: true}}}
  spared:
    - worker: {rayStartParams: {address: "10.0.0.5:6379"}, template: {spec: {hostNetwork: true}}}
read-only-temp-dir:
  caught:
    - pod: {containers: [{volumeMounts: [&locked {name: tmp, mountPath: /tmp, readOnly: true}]}], volumes: [{name: tmp, emptyDir: {}}]}
  spared:
    - pod: {containers: [{volumeMounts: [*locked, {name: tmp, mountPath: /tmp/ray}]}], volumes: [{name: tmp, emptyDir: {}}]}
entrypoint-expanded-early:
  caught:
    - job: {spec: {entrypoint: "python a.py ${EPOCHS:-1}", runtimeEnvYAML: &epochs "env_vars: {EPOCHS: '3'}"}}
    - job: {spec: {entrypoint: "python a.py $(EPOCHS)", runtimeEnvYAML: *epochs}}
  spared:
    - job: {spec: {entrypoint: "python a.py $(date +%s) ${SEED:-1}", runtimeEnvYAML: *epochs}}
