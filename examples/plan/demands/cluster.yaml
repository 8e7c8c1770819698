# Training prefers H100s and falls back to A100s. Nothing has the TPUs that one demand asks for.
#
#   rayward plan cluster.yaml --demands demands.yaml
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.61.0
            resources:
              limits: {cpu: 2, memory: 8Gi}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 1
      minReplicas: 1
      maxReplicas: 10
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0
              resources:
                limits: {cpu: 8, memory: 32Gi}
    - groupName: h100
      replicas: 0
      minReplicas: 0
      maxReplicas: 1
      labels:
        ray.io/accelerator-type: H100
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0-gpu
              resources:
                limits: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 4}
    - groupName: a100
      replicas: 0
      minReplicas: 0
      maxReplicas: 4
      labels:
        ray.io/accelerator-type: A100
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0-gpu
              resources:
                limits: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 4}
