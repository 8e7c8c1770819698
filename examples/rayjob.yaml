# KubeRay makes a RayCluster and a submitter Job of this. The submitter is part of the gang.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: nightly
  labels:
    ray.io/gang-scheduling-enabled: "true"
    yunikorn.apache.org/app-id: nightly
    yunikorn.apache.org/queue: root.batch
spec:
  entrypoint: python /home/ray/train.py --epochs 10
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  runtimeEnvYAML: |
    pip:
      - torch==2.8.0
    env_vars:
      DATASET: reviews
  rayClusterSpec:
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
      - groupName: trainers
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        template:
          spec:
            containers:
              - name: worker
                image: rayproject/ray:2.56.0
                resources:
                  limits: {cpu: "8", memory: 32Gi}
