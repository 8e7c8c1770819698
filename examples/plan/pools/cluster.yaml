# The workers get new nodes from Karpenter, but `spot` asks its pool for a kind of node that it does not buy.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  rayVersion: "2.56.0"
  headGroupSpec:
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.56.0
            resources:
              limits: {cpu: "2", memory: 8Gi}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 3
      minReplicas: 1
      maxReplicas: 4
      template:
        spec:
          nodeSelector:
            karpenter.sh/nodepool: gpu
          tolerations:
            - {key: nvidia.com/gpu, operator: Exists}
          containers:
            - name: worker
              image: rayproject/ray:2.56.0-gpu
              resources:
                limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "2"}
    - groupName: spot
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      template:
        spec:
          nodeSelector:
            karpenter.sh/capacity-type: spot
          containers:
            - name: worker
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: "4", memory: 16Gi}
