accelerator-not-passed:
  caught:
    - container: {resources: {limits: {gpu.intel.com/i915: 1}}}
    - container: {resources: {limits: {nvidia.com/mig-1g.10gb.me: 1}}}
    - container: {resources: {limits: {nvidia.com/mig-1g.10gb: 1, nvidia.com/mig-2g.20gb: 1}}}
  spared:
    - container: {resources: {limits: {amd.com/gpu: 1}}}
    - container: {resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 3000, vpc.amazonaws.com/efa: 1}}}
gpus-without-devices:
  caught:
    - worker: {resources: {GPU: "1"}}
    - worker: {rayStartParams: {num-gpus: "8"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 4}}}]}}}
  spared:
    - worker: {rayStartParams: {num-gpus: "1"}, template: {metadata: {annotations: {gpu-fraction: "0.5"}}}}
gpus-left-idle:
  caught:
    - worker: {rayStartParams: {num-gpus: "0"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}
    - worker: {resources: {GPU: "2"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}}
  spared:
    - worker: {resources: {GPU: "8"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}}
gpu-limit-missing:
  caught:
    - pod: {nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}}
    - pod: {nodeSelector: {node.kubernetes.io/instance-type: g5.12xlarge}}
    - pod: {nodeSelector: {agentpool: gpupool}}
    - pod: {runtimeClassName: nvidia}
    - pod:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: karpenter.k8s.aws/instance-gpu-count, operator: Gt, values: ["0"]}]}]
    - pod: {tolerations: [{key: nvidia.com/gpu, operator: Exists}], containers: [{image: "rayproject/ray:2.56.0-gpu"}]}
  spared:
    - pod: {tolerations: [{key: nvidia.com/gpu, operator: Exists}]}
    - pod: {nodeSelector: {nvidia.com/gpu.present: "false"}}
    - pod: {nodeSelector: {pool: non-gpu, node.kubernetes.io/instance-type: m5.xlarge}}
    - pod:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: DoesNotExist}]}]
    - worker: {rayStartParams: {num-gpus: "0"}, template: {spec: {nodeSelector: {pool: gpu}}}}
    - head: {template: {spec: {nodeSelector: {pool: gpu}}}}
impossible-tpu-topology:
  caught:
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v4-podslice, cloud.google.com/gke-tpu-topology: 4x4}, containers: &four [{resources: {limits: {google.com/tpu: 4}}}]}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 3x3}, containers: *four}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2X2}, containers: *four}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: "4"}, containers: *four}
    - pod:
        containers: *four
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions:
                    - {key: cloud.google.com/gke-tpu-accelerator, operator: In, values: [tpu-v6e-slice]}
                    - {key: cloud.google.com/gke-tpu-topology, operator: In, values: [2x2x1]}
  spared:
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu7x, cloud.google.com/gke-tpu-topology: 2x2x1}, containers: *four}
tpu-hosts-mismatch:
  caught:
    - pod:
        containers: *four
        affinity: &on-4x4
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: cloud.google.com/gke-tpu-topology, operator: In, values: [4x4]}]
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2x4}, containers: [{resources: {limits: {google.com/tpu: "4"}}}]}
    - worker: {numOfHosts: 2, template: {spec: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2x2}, containers: *four}}}
  spared:
    - worker: {numOfHosts: 4, template: {spec: {affinity: *on-4x4, containers: *four}}}
    - pod:
        containers: *four
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: cloud.google.com/gke-tpu-topology, operator: In, values: [4x4, 2x2]}]
tpu-chips-mismatch:
  caught:
    - worker: {numOfHosts: 2, template: {spec: {affinity: *on-4x4, containers: [{resources: {limits: {google.com/tpu: "8"}}}]}}}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v5p-slice}, containers: [{resources: {limits: {google.com/tpu: 8}}}]}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 4x4}, containers: [{resources: {limits: {google.com/tpu: 16}}}]}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2x2x2}, containers: [{resources: {limits: {google.com/tpu: 8}}}]}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2x2}, containers: [{resources: {limits: {google.com/tpu: 1}}}]}
  spared:
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 2x4}, containers: [{resources: {limits: {google.com/tpu: 8}}}]}
    - pod: {nodeSelector: {cloud.google.com/gke-tpu-topology: 1x1}, containers: [{resources: {limits: {google.com/tpu: 1}}}]}
loopback-node-address:
  caught:
    - worker: {rayStartParams: {address: "127.0.0.1:6379"}}
  spared:
    - worker: {rayStartParams: {address: auto}}
    - worker: {rayStartParams: {address: "localhost:6379"}, template: {spec: {containers: [{}, {name: proxy, image: haproxy}]}}}
object-store-too-small:
  caught:
    - container: {resources: {limits: {memory: 512m}}}
    - container: {resources: {limits: {memory: "8"}}}
    - head: {rayStartParams: {object-store-memory: "1000"}}
  spared:
    - container: {resources: {limits: {memory: 512Mi}}}
ray-memory-above-limit:
  caught:
    - head: {rayStartParams: {object-store-memory: "20000000000"}}
    - worker: {rayStartParams: {object-store-memory: "8589934592"}}
    - worker: {resources: {memory: 16Gi}}
  spared:
    - worker: {rayStartParams: {object-store-memory: "6000000000"}}
shared-memory-too-small:
  caught:
    - pod: {containers: [{volumeMounts: [{name: shm, mountPath: /dev/shm}]}], volumes: [{name: shm, emptyDir: {}}]}
    - pod:
        containers: [{volumeMounts: [{name: shm, mountPath: /dev/shm}]}]
        volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 64Mi}}]
  spared:
    - pod:
        containers: [{volumeMounts: [{name: shm, mountPath: /dev/shm}]}]
        volumes: [{name: shm, emptyDir: {medium: Memory}}]
ray-container-not-first:
  caught:
    - pod: {containers: [{name: proxy, image: busybox}, {name: main, image: "rayproject/ray-ml:2.56.0"}]}
  spared:
    - pod: {containers: [{}, {name: logs, image: busybox}]}
image-without-ray:
  caught:
    - container: {image: "ubuntu:24.04"}
    - job: {spec: {submitterPodTemplate: {spec: {restartPolicy: Never, containers: [{name: s, image: busybox}]}}}}
  spared:
    - {alone: true, head: {template: {spec: {containers: [{image: "python:3.11", args: [pip install ray]}]}}}}
    - container: {image: "example.com/python:3.11"}
ray-version-mismatch:
  caught:
    - container: {image: "rayproject/ray-ml:2.56.1.0e19ea-gpu"}
    - container: {image: "rayproject/ray:latest"}
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {image: "rayproject/ray:2.50.0"}}
    - spec:
        headGroupSpec: {template: {spec: {containers: [{image: "example.com/trainer:2.56.0"}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{image: "example.com/trainer:2.52.0-gpu"}]}}}]
  spared:
    - container: {image: "rayproject/ray:2.56.0-cpu"}
    - container: {image: "example.com/trainer:2.1.0"}
python-version-mismatch:
  caught:
    - spec:
        headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.56.0-py310"}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{image: "rayproject/ray:2.56.0-py311-gpu"}]}}}]
    - spec:
        rayVersion: "2.46.0"
        headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.46.0"}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{image: "rayproject/ray:2.46.0-py310"}]}}}]
  spared:
    - container: {image: "rayproject/ray:2.56.0-py310"}
replicas-clamped:
  caught:
    - worker: {replicas: 1}
    - worker: {replicas: 2, minReplicas: 0, maxReplicas: 0}
  spared:
    - worker: {replicas: null}
group-stays-empty:
  caught:
    - worker: {replicas: 0, minReplicas: 0, maxReplicas: 10}
    - {alone: true, worker: {numOfHosts: 0}}
  spared:
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{replicas: 0, minReplicas: 0}]}
ray-port-clash:
  caught:
    - worker: {rayStartParams: {node-manager-port: "8080"}}
    - worker: {rayStartParams: {dashboard-agent-grpc-port: "10002"}}
    - head: {rayStartParams: {min-worker-port: "10000"}}
  spared:
    - head: {rayStartParams: {node-manager-port: "12345", min-worker-port: "20000", max-worker-port: "20100"}}
declared-port-mismatch:
  caught:
    - head: {rayStartParams: {dashboard-port: "8266"}}
    - container: {ports: [{name: metrics, containerPort: 9090}]}
probe-port-mismatch:
  caught:
    - container: {livenessProbe: {httpGet: {path: /api/gcs_healthz, port: 8265}}}
    - container: {readinessProbe: {tcpSocket: {port: 6379}}}
  spared:
    - container: {livenessProbe: {httpGet: {path: /api/local_raylet_healthz, port: 52365}}}
dashboard-unreachable:
  caught:
    - service: {spec: {rayClusterConfig: {headGroupSpec: {rayStartParams: {dashboard-host: localhost}}}}}
    - job: {spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {include-dashboard: "false"}}}}}
worker-without-cluster-dns:
  caught:
    - pod: {dnsPolicy: Default}
    - pod: {hostNetwork: true, dnsPolicy: ClusterFirst}
  spared:
    - head: {template: {spec: {hostNetwork: true}}}
head-service-selects-nothing:
  caught:
    - {alone: true, head: {template: {metadata: {labels: {app.kubernetes.io/created-by: helm}}}}}
  spared:
    - worker: {labels: {app.kubernetes.io/name: trainer}}
missing-connection-settings:
  caught:
    - spec:
        headGroupSpec:
          template:
            spec:
              containers:
                - env: &tls
                    - {name: RAY_USE_TLS, value: "1"}
                    - {name: RAY_TLS_SERVER_CERT, value: /tls/tls.crt}
                    - {name: RAY_TLS_SERVER_KEY, value: /tls/tls.key}
                    - {name: RAY_TLS_CA_CERT, value: /tls/ca.crt}
    - container: {env: *tls}
    - spec:
        headGroupSpec:
          template: &secured
            spec:
              containers: [{env: *tls, volumeMounts: [{name: tls, mountPath: /tls}]}]
              volumes: [{name: tls, secret: {secretName: tls}}]
        workerGroupSpecs: [{template: *secured}]
        enableInTreeAutoscaling: true
        autoscalerOptions: {env: *tls}
    - {alone: true, head: {template: {spec: {containers: [{env: [{name: RAY_AUTH_MODE, value: token}, {name: RAY_AUTH_TOKEN, valueFrom: {secretKeyRef: {name: ray, key: token}}}]}]}}}}
  spared:
    - spec: {headGroupSpec: {template: *secured}, workerGroupSpecs: [{template: *secured}]}
    - container: {env: [{name: RAY_USE_TLS, value: "0"}]}
unusable-redis-address:
  caught:
    - spec: {gcsFaultToleranceOptions: {redisAddress: "localhost:6379"}}
    - cluster: {metadata: {annotations: {ray.io/ft-enabled: "true"}}}
  spared:
    - spec: {gcsFaultToleranceOptions: {redisAddress: "rediss://redis:6379"}}
shared-storage-namespace:
  caught:
    - service:
        metadata: {annotations: {ray.io/ft-enabled: "true", ray.io/external-storage-namespace: state}}
        spec:
          rayClusterConfig:
            headGroupSpec: {template: {spec: {containers: [{env: [{name: RAY_REDIS_ADDRESS, value: "redis:6379"}]}]}}}
