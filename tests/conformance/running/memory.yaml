# The head whose memory `--memory` measures. It runs no replica, and nobody sends it a request.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  serveConfigV2: |
    applications:
      - name: app
        import_path: app:model
  rayClusterConfig:
    rayVersion: RELEASE
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:RELEASE
              resources:
                limits:
                  cpu: "2"
                  memory: 8Gi
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        minReplicas: 1
        maxReplicas: 1
        template:
          spec:
            containers:
              - name: worker
                image: rayproject/ray:RELEASE
                resources:
                  limits:
                    cpu: "1"
                    memory: 4Gi
