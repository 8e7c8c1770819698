# A RayCluster that contradicts the objects beside it: `rayward check neighbours.yaml`.
apiVersion: v1
kind: Secret
metadata:
  name: hub-token
stringData:
  token: replace-me
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: training
data:
  batch-size: "64"
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: finetune
spec:
  rayVersion: "2.56.0"
  headGroupSpec:
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.56.0
            env:
              - name: HUB_TOKEN
                valueFrom:
                  secretKeyRef: {name: hub-tokens, key: token}
              - name: BATCH_SIZE
                valueFrom:
                  configMapKeyRef: {name: training, key: batch_size}
            resources:
              limits: {cpu: "4", memory: 16Gi}
