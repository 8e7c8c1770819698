apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.56.0
    workerGroupSpecs:
      - groupName: workers
        replicas: 2
        template:
          spec:
            containers:
              - name: worker
                image: rayproject/ray:2.56.0
      - groupName: headgroup
        template:
          spec:
            containers:
              - name: worker
