# Two gangs of 3 CPUs and 6Gi each, in a queue that holds 4 CPUs and 16Gi. The first starts and the second waits.
#
#   rayward plan cluster.yaml --queues queues.yaml
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: first
  labels:
    ray.io/gang-scheduling-enabled: "true"
    yunikorn.apache.org/app-id: first
    yunikorn.apache.org/queue: root.research
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.61.0
            resources:
              limits: {cpu: 1, memory: 2Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0
              resources:
                limits: {cpu: 1, memory: 2Gi}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: second
  labels:
    ray.io/gang-scheduling-enabled: "true"
    yunikorn.apache.org/app-id: second
    yunikorn.apache.org/queue: root.research
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.61.0
            resources:
              limits: {cpu: 1, memory: 2Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      template:
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.61.0
              resources:
                limits: {cpu: 1, memory: 2Gi}
