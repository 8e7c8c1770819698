# settings: {scheduler: yunikorn}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: "2.56.0"
  headGroupSpec:
    template:
      metadata:
        labels:
          yunikorn.apache.org/app-id: demo-1
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.56.0
            resources:
              limits:
                cpu: "1"
                memory: 4Gi
  workerGroupSpecs:
    - groupName: small
      replicas: 1
      minReplicas: 1
      maxReplicas: 3
      template:
        metadata:
          labels:
            queue: root.other
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.56.0
              resources:
                limits:
                  cpu: "2"
                  memory: 4Gi
