---
# Source: training/templates/account.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: training

---
# Source: training/templates/cluster.yaml
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  headGroupSpec:
    template:
      spec:
        containers:
          - name: ray
            image: rayproject/ray:2.56.0
            resources:
              limits: {cpu: "2", memory: 8Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 5
      minReplicas: 5
      maxReplicas: 4
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: "2", memory: 8Gi}
