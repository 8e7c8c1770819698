# settings: {featureGates: {RayCronJob: true}}
apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: demo
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      rayClusterSpec:
        headGroupSpec:
          template:
            spec:
              containers:
                - name: worker
                  image: rayproject/ray:2.56.0
      entrypointNumGpus: 16777217.0
