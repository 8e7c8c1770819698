# settings: {scheduler: yunikorn}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
  labels:
    yunikorn.apache.org/app-id: demo-1
    yunikorn.apache.org/queue: root.search
    ray.io/gang-scheduling-enabled: "true"
spec:
  serveConfigV2: |
    applications:
      - name: shop
        import_path: shop:app
  rayClusterConfig:
    rayVersion: "2.56.0"
    headGroupSpec:
      template:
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
          spec:
            containers:
              - name: worker
                image: rayproject/ray:2.56.0
                resources:
                  limits:
                    cpu: "2"
                    memory: 4Gi
