apiVersion: workload.codeflare.dev/v1beta2
kind: AppWrapper
metadata:
  name: training
spec:
  components:
    - template:
        apiVersion: ray.io/v1
        kind: RayCluster
        metadata:
          name: training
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
