# kubectl get nodes -o yaml, less the fields that a plan does not read.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: control-plane
      labels:
        kubernetes.io/hostname: control-plane
        topology.kubernetes.io/zone: zone-a
    spec:
      taints:
        - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels:
        kubernetes.io/hostname: worker-1
        topology.kubernetes.io/zone: zone-a
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels:
        kubernetes.io/hostname: worker-2
        topology.kubernetes.io/zone: zone-b
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-3
      labels:
        kubernetes.io/hostname: worker-3
        topology.kubernetes.io/zone: zone-c
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
