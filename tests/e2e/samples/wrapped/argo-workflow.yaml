apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: training-
spec:
  entrypoint: start
  templates:
    - name: start
      resource:
        action: create
        manifest: |
          apiVersion: ray.io/v1
          kind: RayCluster
          metadata:
            name: "{{workflow.name}}"
          spec:
            headGroupSpec:
              template:
                spec:
                  containers:
                    - name: ray
                      image: rayproject/ray:2.56.0
                      resources:
                        limits: {cpu: "2", memory: 8Gi}
            workerGroupSpec: []
