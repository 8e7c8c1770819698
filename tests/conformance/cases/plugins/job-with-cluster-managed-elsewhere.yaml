# settings: {scheduler: scheduler-plugins}
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  rayClusterSpec:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
    managedBy: kueue.x-k8s.io/multikueue
