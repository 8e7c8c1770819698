# kubectl get pods -A -o yaml, less the fields that a plan does not read.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: database-0
      namespace: storage
    spec:
      nodeName: worker-1
      containers:
        - name: database
          resources:
            requests: {cpu: "2", memory: 8Gi}
    status:
      phase: Running
