# settings: {featureGates: {RayClusterNetworkPolicy: true}}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  rayClusterSpec:
    rayVersion: "2.56.0"
    networkPolicy:
      mode: DenyAllIngress
    headGroupSpec:
      rayStartParams: {dashboard-port: "82650"}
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
