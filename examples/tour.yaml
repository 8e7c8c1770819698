apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
  labels:
    ray.io/gang-scheduling-enabled: "true"
    yunikorn.apache.org/app-id: training
    yunikorn.apache.org/queue: root.research
spec:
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
    - groupName: gpu_workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 8
      labels:
        ray.io/accelerator-type: A100
        team: research
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.56.0-gpu
              resources:
                limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: 1}
    - groupName: loaders
      replicas: 4
      minReplicas: 4
      maxReplicas: 12
      rayStartParams:
        resources: '{"loader": 1}'
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: "4", memory: 16Gi}
