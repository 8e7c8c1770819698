# Kubewarden's audit scanner reads through the built-in `view` role, to which KubeRay adds nothing.
# Binding this role to the scanner alone keeps Ray specs, and the env values in them, from other viewers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rayward-audit
rules:
  - apiGroups: [ray.io]
    resources: [rayclusters, rayjobs, rayservices, raycronjobs]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rayward-audit
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rayward-audit
subjects:
  - kind: ServiceAccount
    name: audit-scanner
    namespace: kubewarden
