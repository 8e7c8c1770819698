# settings: {featureGates: {RayClusterHistoryServer: true}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: "2.56.0"
  historyServerOptions:
    collectorOptions:
      image: kuberay/collector:v1.8.0
      env:
        - name: STORAGE_BACKEND
          value: s3
        - name: S3_REGION
          value: eu-west-1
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
            - name: ray-history-collector
              image: busybox:1.36
              resources:
                requests:
                  cpu: 100m
                  memory: 64Mi
