# settings: {operator: {webhooks: true}}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  rayClusterSpec:
    headGroupSpec:
      template: {}
    workerGroupSpecs:
      - groupName: workers
        template: {}
      - groupName: workers
        template: {}
      - groupName: small
        template: {}
