# settings: {featureGates: {RayClusterHistoryServer: true}}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python train.py
  rayClusterSpec:
    rayVersion: "2.56.0"
    historyServerOptions:
      collectorOptions:
        image: kuberay/collector:v1.8.0
        env:
          - name: STORAGE_BACKEND
            value: s3
          - name: S3_REGION
            value: eu-west-1
        imagePullPolicy: Always
        resources:
          limits:
            memory: 128Mi
        securityContext:
          runAsNonRoot: true
    authOptions:
      mode: token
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
