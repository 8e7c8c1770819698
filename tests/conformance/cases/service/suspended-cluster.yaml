apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: Ahead
    suspend: true
