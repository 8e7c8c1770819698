apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
  namespace: prod
spec:
  enableInTreeAutoscaling: true
  headGroupSpec:
    template:
      spec:
        containers:
        - image: rayproject/ray:2.56.0
          name: ray
          resources:
            limits:
              cpu: "2"
              memory: 8Gi
  workerGroupSpecs:
  - groupName: workers
    maxReplicas: 4
    minReplicas: 5
    replicas: 1
    template:
      spec:
        containers:
        - image: rayproject/ray:2.56.0
          name: ray
          resources:
            limits:
              cpu: "2"
              memory: 8Gi
