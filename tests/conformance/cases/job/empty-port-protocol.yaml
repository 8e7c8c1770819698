# Go drops the empty protocol, so the child gets the default that its parent did not.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  submissionMode: InteractiveMode
  backoffLimit: 0
  rayClusterSpec:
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
                ports:
                  - {name: debug, containerPort: 5678, protocol: ""}
                resources:
                  limits:
                    cpu: "2"
                    memory: 4Gi
