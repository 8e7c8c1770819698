# An autoscaling cluster that rayward has nothing to say about.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: analytics
  namespace: ray
spec:
  rayVersion: "2.56.0"
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
    idleTimeoutSeconds: 300
  headGroupSpec:
    resources:
      CPU: "0" # keeps tasks off the head
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.56.0
            resources:
              requests: {cpu: "4", memory: 16Gi}
              limits: {cpu: "4", memory: 16Gi}
  workerGroupSpecs:
    - groupName: general
      replicas: 3
      minReplicas: 3
      maxReplicas: 20
      labels:
        workload: analytics-general
      template:
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: ScheduleAnyway
              labelSelector:
                matchLabels:
                  workload: analytics-general
          containers:
            - name: worker
              image: rayproject/ray:2.56.0
              resources:
                requests: {cpu: "14", memory: 56Gi}
                limits: {cpu: "14", memory: 56Gi}
    - groupName: gpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 4
      labels:
        ray.io/accelerator-type: L4
      template:
        spec:
          tolerations:
            - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
          containers:
            - name: worker
              image: rayproject/ray:2.56.0-gpu
              resources:
                requests: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
                limits: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
