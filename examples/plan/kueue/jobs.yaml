# Two jobs in one of Kueue's queues, which has GPUs for either but not for both.
#
#   rayward plan jobs.yaml --cluster queues.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: first
  namespace: ml
  labels:
    kueue.x-k8s.io/queue-name: research
spec:
  entrypoint: python -m train
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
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
      - groupName: gpu
        replicas: 3
        minReplicas: 3
        maxReplicas: 3
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: rayproject/ray:2.61.0-gpu
                resources:
                  limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: second
  namespace: ml
  labels:
    kueue.x-k8s.io/queue-name: research
spec:
  entrypoint: python -m train
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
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
      - groupName: gpu
        replicas: 3
        minReplicas: 3
        maxReplicas: 3
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: ray-worker
                image: rayproject/ray:2.61.0-gpu
                resources:
                  limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}
