# A cluster that fits its namespace today, and cannot grow as far as it says.
#
#   rayward plan cluster.yaml --cluster namespace.yaml
#   rayward plan cluster.yaml --cluster namespace.yaml --at max
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tuning
  namespace: ml
spec:
  rayVersion: 2.61.0
  enableInTreeAutoscaling: true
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
      replicas: 2
      minReplicas: 2
      maxReplicas: 10
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0
              resources:
                limits: {cpu: 4, memory: 16Gi}
    - groupName: gpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 2
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0-gpu
              resources:
                limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 2}
