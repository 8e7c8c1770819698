# Nine workers that must spread evenly over hosts. There is room for all, yet six stay Pending.
#
#   rayward plan cluster.yaml --nodes nodes.yaml --pods pods.yaml
#
# Add `nodeTaintsPolicy: Honor` to the constraint, and all nine run.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: spread
spec:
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
              limits: {cpu: 1, memory: 4Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 9
      minReplicas: 1
      maxReplicas: 12
      template:
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector:
                matchLabels:
                  ray.io/group: workers
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0
              resources:
                limits: {cpu: 1, memory: 4Gi}
