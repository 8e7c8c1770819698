# The faults of the remaining `ray` and `scheduler` rules, each as different people would write it.
unqualified-queue:
  caught:
    - job: {metadata: {labels: {yunikorn.apache.org/queue: Root.ml}}}
    - service: {metadata: {labels: {yunikorn.apache.org/queue: org.team.ml}}}
    - settings: &yunikorn {scheduler: yunikorn}
      worker: {template: {metadata: {labels: {yunikorn.apache.org/queue: org.ml}}}}
    - settings: *yunikorn
      head: {template: {metadata: {annotations: {yunikorn.apache.org/queue: org.ml}}}}
  spared:
    - cluster: {metadata: {labels: {yunikorn.apache.org/queue: ml}}}
kai-without-queue:
  caught:
    - {settings: &kai {scheduler: kai-scheduler}, job: {spec: {submissionMode: HTTPMode}}}
    - {settings: *kai, service: {metadata: {labels: {project: vision}}}}
label-for-other-scheduler:
  caught:
    - {settings: *yunikorn, job: {metadata: {labels: {volcano.sh/queue-name: research}}}}
    - {settings: &volcano {scheduler: volcano}, service: {metadata: {labels: {kai.scheduler/queue: research}}}}
    - {settings: {scheduler: none}, cluster: {metadata: {labels: {ray.io/priority-class-name: high}}}}
    - {settings: *yunikorn, cluster: {metadata: {labels: {volcano.sh/network-topology-mode: hard}}}}
    - {settings: *volcano, cluster: {metadata: {labels: {yunikorn.apache.org/app-id: demo}}}}
gang-label-false:
  caught:
    - job: {metadata: {labels: {ray.io/gang-scheduling-enabled: "False"}}}
    - {settings: *yunikorn, service: {metadata: {labels: {ray.io/gang-scheduling-enabled: "0"}}}}
gang-skipped:
  caught:
    - {settings: &was {featureGates: {KubernetesWAS: true}}, cluster: {metadata: {labels: {ray.io/gang-scheduling-enabled: "1"}}}}
    - {settings: *was, job: {metadata: {labels: {ray.io/gang-scheduling-enabled: enabled}}}}
    - {settings: *was, cluster: {metadata: {labels: {ray.io/gang-scheduling-enabled: ""}}}}
gang-undersized:
  caught:
    - settings: *volcano
      pod: {initContainers: [{name: proxy, image: envoy, restartPolicy: Always, resources: {requests: {cpu: "1"}}}]}
gang-voided:
  caught:
    - job:
        metadata: &gang {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}}
        spec: {rayClusterSpec: {workerGroupSpecs: [{minReplicas: null}]}}
    - cluster: {metadata: *gang, spec: {workerGroupSpecs: [{numOfHosts: 2, minReplicas: 0}]}}
gang-count-mismatch:
  caught:
    - job: {metadata: *gang, spec: {rayClusterSpec: {workerGroupSpecs: [{replicas: 3, minReplicas: 1}]}}}
    - cluster: {metadata: *gang, spec: {workerGroupSpecs: [{replicas: 3, numOfHosts: 2}]}}
    - cluster: {metadata: *gang, spec: {workerGroupSpecs: [{suspend: true}]}}
invalid-placeholder-name:
  caught:
    - job: {metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: trainJob}}}
    - cluster: {metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: a..b}}}
shared-application-id:
  caught:
    - job: {metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/queue: root.ml}}}
    - {settings: *yunikorn, service: {metadata: {labels: {ray.io/gang-scheduling-enabled: "true"}}}}
    - {settings: *yunikorn, cluster: {metadata: {labels: {ray.io/gang-scheduling-enabled: "true", applicationId: demo}}}}
gang-defeats-spread:
  caught:
    - job:
        metadata: *gang
        spec:
          rayClusterSpec:
            workerGroupSpecs:
              - template: &spread
                  spec:
                    topologySpreadConstraints:
                      - maxSkew: 1
                        topologyKey: topology.kubernetes.io/zone
                        whenUnsatisfiable: ScheduleAnyway
                        labelSelector: {matchLabels: {ray.io/node-type: worker}}
    - cluster: {metadata: *gang, spec: {workerGroupSpecs: [{template: *spread}]}}
    - cluster: {metadata: *gang, spec: {workerGroupSpecs: [{numOfHosts: 2, template: *spread}]}}
invalid-task-groups:
  caught:
    - cluster:
        metadata:
          labels: &labels {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
          annotations: {yunikorn.apache.org/task-groups: "- name: headgroup\n  minMember: 1"}
    - job:
        metadata:
          labels: *labels
          annotations:
            yunikorn.apache.org/task-groups: |
              [{"name": "headgroup", "minMember": "1", "minResource": {"cpu": "2"}}]
    - cluster:
        metadata:
          labels: *labels
          annotations:
            yunikorn.apache.org/task-groups: |
              [{"name": "headgroup", "minMember": 1, "minResource": {"cpu": "2", "memory": "8GB"}},
               {"name": "workers", "minMember": 2, "minResource": {"cpu": "4"}}]
    - cluster:
        metadata:
          labels: *labels
          annotations:
            yunikorn.apache.org/task-groups: |
              {"name": "headgroup", "minMember": 1, "minResource": {"cpu": "2"}}
  spared:
    - cluster:
        metadata:
          labels: *labels
          annotations:
            yunikorn.apache.org/task-groups: |
              [{"name": "headgroup", "minMember": 1, "minResource": {"cpu": 2, "memory": "8Gi"}},
               {"name": "workers", "minMember": 2, "minResource": {"cpu": "4"}}]
refused-by-volcano:
  caught:
    - job: {metadata: {labels: {volcano.sh/queue-name: Research}}}
    - service: {metadata: {labels: {volcano.sh/queue-name: ml_team}}}
    - {settings: *volcano, cluster: {metadata: {labels: {volcano.sh/network-topology-mode: Hard}}}}
    - {settings: *volcano, worker: {template: {metadata: {annotations: {volcano.sh/jdb-min-available: "100%"}}}}}
    - settings: *volcano
      head: {template: {metadata: {annotations: {volcano.sh/jdb-min-available: "1", volcano.sh/jdb-max-unavailable: "1"}}}}
  spared:
    - cluster: {metadata: {labels: {volcano.sh/queue-name: ml.team-a, volcano.sh/network-topology-mode: soft}}}
    - {settings: *volcano, worker: {template: {metadata: {annotations: {volcano.sh/jdb-max-unavailable: "25%"}}}}}
misspelt-scheduler-label:
  caught:
    - cluster: {metadata: {labels: {volcano.sh/network-topology-modes: hard}}}
    - cluster: {metadata: {labels: {volcano.sh/network-topology-highest-tier: "1"}}}
invalid-worker-ports:
  caught:
    - worker: {rayStartParams: {max-worker-port: "9000"}}
    - head: {rayStartParams: {min-worker-port: "80", max-worker-port: "90"}}
    - worker: {rayStartParams: {worker-port-list: 11000-11010}}
    - worker: {rayStartParams: {min-worker-port: "60000", max-worker-port: "70000"}}
declared-port-mismatch:
  caught:
    - worker: {template: {spec: {containers: [{ports: [{name: metrics, containerPort: 9090}]}]}}}
autoscaler-wrong-gcs-port:
  caught:
    - spec: {enableInTreeAutoscaling: true, headGroupSpec: {rayStartParams: {port: "'7000'"}}}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2}, headGroupSpec: {rayStartParams: {port: "6380"}}}
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs: [{rayStartParams: {address: "head:6380"}}]
        headGroupSpec: {template: {spec: {containers: [{command: [bash, -c, ray start --head --port 6380 --no-monitor --dashboard-host 0.0.0.0 --block]}]}}}
autoscaled-worker-restarts:
  caught:
    - spec:
        enableInTreeAutoscaling: true
        headGroupSpec: {template: {spec: {containers: [{env: [{name: RAY_enable_autoscaler_v2, value: "false"}]}]}}}
        workerGroupSpecs: [{template: {spec: {restartPolicy: OnFailure}}}]
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v1}, workerGroupSpecs: [{template: {spec: {restartPolicy: OnFailure}}}]}
autoscaler-sized-as-worker:
  caught:
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {limits: {cpu: 16}}}}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {limits: {google.com/tpu: "4"}}}}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {requests: {cpu: 8000m}}}}
autoscaler-without-token:
  caught:
    - spec: {enableInTreeAutoscaling: true, headGroupSpec: {template: {spec: {automountServiceAccountToken: false, serviceAccountName: ray}}}}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2}, headGroupSpec: {template: {spec: {automountServiceAccountToken: false}}}}
    - spec:
        enableInTreeAutoscaling: true
        headGroupSpec:
          template:
            spec:
              automountServiceAccountToken: false
              volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
              containers: [{volumeMounts: [{name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]
autoscaler-misreads-resources:
  caught:
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{template: {spec: {containers: [{resources: {limits: {aws.amazon.com/neuroncore: 2}}}]}}}]}
auth-token-missing:
  caught:
    - settings: &before-1-8 {kuberay: "1.7"}
      spec: {rayVersion: 2.61.0, workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{image: "mirror.example.com/rayproject/ray:2.61.0-py312"}]}}}}
    - settings: {kuberay: "1.5"}
      alone: true
      spec: {rayVersion: 2.61.0, workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.61.0", env: [{name: RAY_AUTH_MODE, value: token}]}]}}}}
    - settings: *before-1-8
      spec: {rayVersion: 2.61.0, workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{image: "anyscale/ray:2.61.0-slim-py311"}]}}}}
stale-ray-version:
  caught:
    - spec: {rayVersion: "2.9.0"}
    - spec: {workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{image: "docker.io/rayproject/ray:2.46.0-py311-aarch64"}]}}}}
    - spec: {workerGroupSpecs: [], headGroupSpec: {template: {spec: {containers: [{image: "registry.example.com:5000/hub/rayproject/ray-ml:2.46.0.0e19ea-py39-cpu"}]}}}}
ray-too-old:
  caught:
    - spec: &old
        rayVersion: 2.46.0
        enableInTreeAutoscaling: true
        headGroupSpec: {template: &old-pod {spec: {containers: [{image: "rayproject/ray:2.46.0-py311"}]}}}
        workerGroupSpecs: [{labels: {zone: a}, template: *old-pod}]
    - spec:
        rayVersion: 2.46.0
        enableInTreeAutoscaling: true
        headGroupSpec: {template: *old-pod}
        workerGroupSpecs: [{resources: {licence: "1"}, template: *old-pod}]
    - spec:
        rayVersion: 2.40.0
        workerGroupSpecs: []
        headGroupSpec: {labels: {zone: a}, template: {spec: {containers: [{image: "mirror.example.com/rayproject/ray:2.40.0"}]}}}
invalid-entrypoint:
  caught:
    - job: {spec: {entrypoint: "python train.py --name \"run 1"}}
    - job: {spec: {entrypoint: "python train.py;"}}
    - job: {spec: {entrypoint: "python train.py # nightly"}}
    - job: {spec: {entrypoint: "'python train.py'"}}
    - job: {spec: {entrypoint: '["python", "train.py"]'}}
entrypoint-requoted:
  caught:
    - job: {spec: {entrypoint: "python q.py --sql 'from `a`'", rayClusterSpec: &before-2-56 {rayVersion: 2.46.0, workerGroupSpecs: [], headGroupSpec: {template: *old-pod}}}}
    - job: {spec: {entrypoint: "python q.py \"from \\`a\\`\"", rayClusterSpec: *before-2-56}}
    - job: {spec: {entrypoint: "python q.py 'at $(date)'", rayClusterSpec: *before-2-56}}
entrypoint-not-mounted:
  caught:
    - job:
        spec:
          entrypoint: bash -c 'cd /code && python train.py'
          rayClusterSpec: &on-workers
            workerGroupSpecs:
              - template: {spec: {containers: [{volumeMounts: [{name: code, mountPath: /code}]}], volumes: [{name: code, configMap: {name: code}}]}}
    - job: {spec: {entrypoint: /code/train --epochs 3, rayClusterSpec: *on-workers}}
invalid-entrypoint-resources:
  caught:
    - job: {spec: {entrypointResources: "{'licence': 1}"}}
    - job: {spec: {entrypointResources: '{"GPU": 1}'}}
    - job: {spec: {entrypointResources: licence=1}}
submitter-without-pull-secret:
  caught:
    - job:
        spec:
          rayClusterSpec: &private
            workerGroupSpecs: []
            headGroupSpec: {template: {spec: {imagePullSecrets: [{name: registry}], containers: [{image: "acme/trainer:2.56.0"}]}}}
    - job: {spec: {submissionMode: K8sJobMode, rayClusterSpec: *private}}
    - job: {spec: {rayClusterSpec: *private, submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: submit, image: "acme/trainer:2.56.0"}]}}}}
    - job: {spec: {rayClusterSpec: *private, submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: submit, image: "acme/trainer:slim"}]}}}}
host-gpus-claimed:
  caught:
    - container: {image: "rayproject/ray:2.56.0-cu128"}
    - container: {image: "rayproject/ray-ml:2.56.0-gpu"}
    - container: {image: "mirror.example.com/rayproject/ray:2.56.0-gpu"}
memory-request-without-limit:
  caught:
    - container: {resources: {requests: {cpu: 2, memory: 4G}, limits: null}}
    - head: {template: {spec: {containers: [{resources: {requests: {memory: 8589934592}, limits: {memory: null}}}]}}}
    - container: {resources: {requests: {memory: 16Gi}, limits: {memory: null, nvidia.com/gpu: 1}}}
head-only-start-param:
  caught:
    - worker: {rayStartParams: {head: "true"}}
unset-start-variable:
  caught:
    - worker: {rayStartParams: {node-ip-address: "${POD_IP}"}}
    - worker: {rayStartParams: {node-ip-address: "$(POD_IP)"}}
    - head: {rayStartParams: {num-cpus: '"$CPUS"'}}
start-params-unused:
  caught:
    - worker: {resources: {licence: "1"}, template: &own-start {spec: {containers: [{args: ["/opt/env/bin/ray start --address=$RAY_ADDRESS --block"], command: [bash, -c]}]}}}
    - worker: {labels: {zone: a}, template: *own-start}
start-line-not-evaluated:
  caught:
    - worker:
        resources: {licence: "2"}
        template:
          metadata: &overwrite {annotations: {ray.io/overwrite-container-cmd: "true"}}
          spec: {containers: [{command: [bash, -lc, --], args: ["ulimit -n 65536; exec ${KUBERAY_GEN_RAY_START_CMD}"]}]}
    - worker:
        resources: {licence: "2"}
        template: {metadata: *overwrite, spec: {containers: [{command: [sh, -c, "pip install emoji && $KUBERAY_GEN_RAY_START_CMD"]}]}}
shared-storage-namespace:
  caught:
    - service:
        spec:
          rayClusterConfig:
            gcsFaultToleranceOptions: {redisAddress: "redis:6379"}
            headGroupSpec: {template: {spec: {containers: [{env: [{name: RAY_external_storage_namespace, value: state}]}]}}}
    - service: {spec: {rayClusterConfig: {gcsFaultToleranceOptions: {redisAddress: "rediss://redis:6380", externalStorageNamespace: prod}}}}
gpus-without-devices:
  caught:
    - worker: {resources: {GPU: "2"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}
gpus-left-idle:
  caught:
    - worker: {resources: {GPU: "1"}, template: {spec: {containers: [{resources: {limits: {amd.com/gpu: "8"}}}]}}}
serve-proxy-unreachable:
  caught:
    - serve: {http_options: {host: localhost}, applications: []}
cluster-without-cpus:
  caught:
    - service: {spec: {rayClusterConfig: {headGroupSpec: {resources: {CPU: "0"}}, workerGroupSpecs: [{rayStartParams: {num-cpus: "0"}}]}}}
