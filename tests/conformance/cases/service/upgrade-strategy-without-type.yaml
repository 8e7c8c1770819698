# settings: {featureGates: {RayServiceIncrementalUpgrade: true}}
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
              image: rayproject/ray:2.61.0
  upgradeStrategy: {}
