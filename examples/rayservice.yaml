# KubeRay makes a RayCluster of this, and a Service for the pods that are ready to serve.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: translate
spec:
  serveConfigV2: |
    applications:
      - name: translate
        import_path: translate:app
        route_prefix: /
        deployments:
          - name: Translator
            num_replicas: 2
            ray_actor_options:
              num_cpus: 2
  rayClusterConfig:
    rayVersion: "2.56.0"
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: replicas
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        template:
          spec:
            containers:
              - name: worker
                image: rayproject/ray:2.56.0
                resources:
                  limits: {cpu: "4", memory: 16Gi}
