# settings: {featureGates: {RayServiceIncrementalUpgrade: false}}
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  serveConfigV2: |
    applications:
      - name: shop
        import_path: shop:app
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions:
      gatewayClassName: edge
      maxSurgePercent: 101
      stepSizePercent: 10
      intervalSeconds: 30
  rayClusterConfig:
    rayVersion: "2.56.0"
    enableInTreeAutoscaling: true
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
