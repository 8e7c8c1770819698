# settings: {scheduler: yunikorn}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
  labels:
    ray.io/gang-scheduling-enabled: "true"
spec:
  headGroupSpec:
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.52.0
        nodeSelector:
          pool: ray
          disk: ssd
  workerGroupSpecs:
    - groupName: workers
      template:
        spec:
          containers:
            - {name: worker, image: "rayproject/ray:2.56.0"}
          tolerations:
            - {tolerationSeconds: 5, effect: NoExecute, value: "b", operator: Equal, key: a}
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - {podAffinityTerm: {topologyKey: zone}, weight: 1}
              requiredDuringSchedulingIgnoredDuringExecution:
                - mismatchLabelKeys: [m]
                  matchLabelKeys: [k]
                  namespaceSelector: {matchLabels: {value: a, effect: b}}
                  topologyKey: kubernetes.io/hostname
                  namespaces: [a]
                  labelSelector: {matchExpressions: [{values: [a], operator: In, key: a}], matchLabels: {z: a, b: c}}
            podAffinity: {}
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - preference:
                    matchFields: [{values: [a], operator: In, key: metadata.name}]
                    matchExpressions: [{operator: Exists, key: a}]
                  weight: 1
