# A group's own `labels` go on its pods and to `ray start`, so tasks can select them.
# Its `resources` tell Ray what a node offers, whatever the container asks of Kubernetes.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: labelled
spec:
  rayVersion: "2.56.0"
  headGroupSpec:
    resources:
      CPU: "0"
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.56.0
            resources:
              limits: {cpu: "2", memory: 8Gi}
  workerGroupSpecs:
    - groupName: spot
      replicas: 3
      minReplicas: 1
      maxReplicas: 10
      labels:
        ray.io/market-type: spot
        ray.io/availability-zone: us-west-2a
      resources:
        CPU: "4"
        decoder: "2"
      template:
        metadata:
          labels:
            cost-centre: video # Kubernetes only
          annotations:
            example.com/owner: media-team
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.56.0
              resources:
                limits: {cpu: "4", memory: 16Gi}
