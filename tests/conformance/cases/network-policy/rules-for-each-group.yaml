# settings: {featureGates: {RayClusterNetworkPolicy: true}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: "2.56.0"
  networkPolicy:
    head:
      ingressRules:
        - from:
            - {namespaceSelector: {}, podSelector: {matchLabels: {team: search}}}
            - ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}
          ports: [{port: 8265}, {port: 10000, endPort: 10100, protocol: TCP}]
      egressRules: [{}]
    worker:
      egressRules:
        - ports: [{port: dns, protocol: UDP}]
    workerGroups:
      - groupName: large
        ingressRules:
          - from: [{podSelector: {matchExpressions: [{key: tier, operator: Exists}]}}]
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
    - groupName: large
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
