# Values for KubeRay's ray-cluster chart, with two faults: `rayward check chart-values.yaml`.
image:
  repository: rayproject/ray
  tag: 2.56.0

head:
  rayVersion: "2.56.0"
  enableInTreeAutoscaling: true
  resources:
    limits: {cpu: "2", memory: 8Gi}
    requests: {cpu: "2", memory: 8Gi}

worker:
  groupName: gpu
  replicas: 6
  minReplicas: 6
  nodeSelectors:
    cloud.google.com/gke-accelerator: nvidia-l4
  resources:
    limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}
    requests: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}
