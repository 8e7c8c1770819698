# settings: {featureGates: {RayClusterMTLS: true}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: "2.56.0"
  tlsOptions:
    enabled: true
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
            volumeMounts:
              - name: ray-tls
                mountPath: /certs
        volumes:
          - name: ray-tls
            secret:
              secretName: certs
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
