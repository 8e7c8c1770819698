apiVersion: v1
items:
- apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"ray.io/v1","kind":"RayCluster","metadata":{"annotations":{},"name":"training","namespace":"default"},"spec":{"headGroupSpec":{"template":{"spec":{"containers":[{"image":"rayproject/ray:2.56.0","name":"ray","resources":{"limits":{"cpu":"2","memory":"8Gi"}}}]}}},"workerGroupSpecs":[{"groupName":"workers","maxReplicas":4,"minReplicas":1,"replicas":1,"template":{"spec":{"containers":[{"image":"rayproject/ray:2.56.0","name":"ray","resources":{"limits":{"cpu":"2","memory":"8Gi"}}}]}}}]}}
    creationTimestamp: "2026-12-26T04:51:58Z"
    generation: 1
    managedFields:
    - apiVersion: ray.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          .: {}
          f:headGroupSpec:
            .: {}
            f:template:
              .: {}
              f:spec:
                .: {}
                f:containers:
                  .: {}
                  k:{"name":"ray"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                    f:resources:
                      .: {}
                      f:limits:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
          f:workerGroupSpecs:
            .: {}
            k:{"groupName":"workers"}:
              .: {}
              f:groupName: {}
              f:maxReplicas: {}
              f:minReplicas: {}
              f:numOfHosts: {}
              f:priority: {}
              f:replicas: {}
              f:template:
                .: {}
                f:spec:
                  .: {}
                  f:containers:
                    .: {}
                    k:{"name":"ray"}:
                      .: {}
                      f:image: {}
                      f:name: {}
                      f:resources:
                        .: {}
                        f:limits:
                          .: {}
                          f:cpu: {}
                          f:memory: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-26T04:51:58Z"
    - apiVersion: ray.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:desiredCPU: {}
          f:readyWorkerReplicas: {}
          f:state: {}
      manager: kubectl-patch
      operation: Update
      subresource: status
      time: "2026-12-26T04:52:00Z"
    name: training
    namespace: default
    resourceVersion: "208"
    uid: 3d509a8e-7f3b-49d9-b7c9-b79e833a9022
  spec:
    headGroupSpec:
      template:
        spec:
          containers:
          - image: rayproject/ray:2.56.0
            name: ray
            resources:
              limits:
                cpu: "2"
                memory: 8Gi
    workerGroupSpecs:
    - groupName: workers
      maxReplicas: 4
      minReplicas: 1
      numOfHosts: 1
      priority: 0
      replicas: 1
      template:
        spec:
          containers:
          - image: rayproject/ray:2.56.0
            name: ray
            resources:
              limits:
                cpu: "2"
                memory: 8Gi
  status:
    desiredCPU: "4"
    readyWorkerReplicas: 1
    state: ready
- apiVersion: ray.io/v1
  kind: RayCluster
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"ray.io/v1","kind":"RayCluster","metadata":{"annotations":{},"name":"training","namespace":"prod"},"spec":{"enableInTreeAutoscaling":true,"headGroupSpec":{"template":{"spec":{"containers":[{"image":"rayproject/ray:2.56.0","name":"ray","resources":{"limits":{"cpu":"2","memory":"8Gi"}}}]}}},"workerGroupSpecs":[{"groupName":"workers","maxReplicas":4,"minReplicas":5,"replicas":1,"template":{"spec":{"containers":[{"image":"rayproject/ray:2.56.0","name":"ray","resources":{"limits":{"cpu":"2","memory":"8Gi"}}}]}}}]}}
    creationTimestamp: "2026-12-26T04:52:00Z"
    generation: 1
    managedFields:
    - apiVersion: ray.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          .: {}
          f:enableInTreeAutoscaling: {}
          f:headGroupSpec:
            .: {}
            f:template:
              .: {}
              f:spec:
                .: {}
                f:containers:
                  .: {}
                  k:{"name":"ray"}:
                    .: {}
                    f:image: {}
                    f:name: {}
                    f:resources:
                      .: {}
                      f:limits:
                        .: {}
                        f:cpu: {}
                        f:memory: {}
          f:workerGroupSpecs:
            .: {}
            k:{"groupName":"workers"}:
              .: {}
              f:groupName: {}
              f:maxReplicas: {}
              f:minReplicas: {}
              f:numOfHosts: {}
              f:priority: {}
              f:replicas: {}
              f:template:
                .: {}
                f:spec:
                  .: {}
                  f:containers:
                    .: {}
                    k:{"name":"ray"}:
                      .: {}
                      f:image: {}
                      f:name: {}
                      f:resources:
                        .: {}
                        f:limits:
                          .: {}
                          f:cpu: {}
                          f:memory: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-26T04:52:00Z"
    name: training
    namespace: prod
    resourceVersion: "207"
    uid: 7a259c73-8ea1-4b6b-a61d-a2e3cc02e69d
  spec:
    enableInTreeAutoscaling: true
    headGroupSpec:
      template:
        spec:
          containers:
          - image: rayproject/ray:2.56.0
            name: ray
            resources:
              limits:
                cpu: "2"
                memory: 8Gi
    workerGroupSpecs:
    - groupName: workers
      maxReplicas: 4
      minReplicas: 5
      numOfHosts: 1
      priority: 0
      replicas: 1
      template:
        spec:
          containers:
          - image: rayproject/ray:2.56.0
            name: ray
            resources:
              limits:
                cpu: "2"
                memory: 8Gi
kind: List
metadata:
  resourceVersion: ""
