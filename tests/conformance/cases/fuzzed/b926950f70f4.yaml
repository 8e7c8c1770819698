apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  submissionMode: ""
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.56.0
