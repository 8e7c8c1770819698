# The namespace's quota as kubectl prints it. Other workloads hold 3 of its 4 GPUs.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: team
  namespace: ml
spec:
  hard: {requests.cpu: "32", requests.nvidia.com/gpu: "4"}
status:
  used: {requests.cpu: "6", requests.nvidia.com/gpu: "3"}
