# A node for the head, and three with four L4s each.
apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: general-1
    status:
      allocatable: {cpu: "8", memory: 30Gi, pods: "110"}
  - metadata:
      name: l4-1
      labels: {cloud.google.com/gke-accelerator: nvidia-l4}
    status:
      allocatable: {cpu: "24", memory: 90Gi, nvidia.com/gpu: "4", pods: "110"}
  - metadata:
      name: l4-2
      labels: {cloud.google.com/gke-accelerator: nvidia-l4}
    status:
      allocatable: {cpu: "24", memory: 90Gi, nvidia.com/gpu: "4", pods: "110"}
  - metadata:
      name: l4-3
      labels: {cloud.google.com/gke-accelerator: nvidia-l4}
    status:
      allocatable: {cpu: "24", memory: 90Gi, nvidia.com/gpu: "4", pods: "110"}
