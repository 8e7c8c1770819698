# Two pools over two zones, as `kubectl get nodes -o yaml` lists them, less the fields that a plan does not read.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels:
        kubernetes.io/hostname: worker-1
        topology.kubernetes.io/zone: zone-a
    status:
      allocatable: {cpu: "32", memory: 128Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-1
      labels:
        kubernetes.io/hostname: gpu-1
        topology.kubernetes.io/zone: zone-a
    status:
      allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "4", pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels:
        kubernetes.io/hostname: worker-2
        topology.kubernetes.io/zone: zone-b
    status:
      allocatable: {cpu: "32", memory: 128Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-2
      labels:
        kubernetes.io/hostname: gpu-2
        topology.kubernetes.io/zone: zone-b
    status:
      allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "4", pods: "110"}
