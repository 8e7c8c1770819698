apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.56.0
    enableInTreeAutoscaling: true
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions:
      stepSizePercent: 10
      intervalSeconds: 30
      gatewayRef:
        name: edge-1
        namespace: infra
        sectionName: http
