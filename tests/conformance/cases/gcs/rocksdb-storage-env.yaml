# settings: {featureGates: {GCSFaultToleranceEmbeddedStorage: true}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: "2.56.0"
  gcsFaultToleranceOptions:
    backend: rocksdb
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
            env:
              - name: RAY_gcs_storage_path
                value: /data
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
