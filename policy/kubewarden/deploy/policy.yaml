apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: rayward
spec:
  # Where you pushed policy.wasm.
  module: registry://registry.example.com/rayward/policy:v0.1.0
  # Roll out with `warnOnly` below: monitor mode hides errors from users, and a policy cannot go back to it.
  mode: protect
  mutating: false
  backgroundAudit: true
  failurePolicy: Fail
  rules:
    - apiGroups: [ray.io]
      apiVersions: [v1, v1alpha1]
      resources: [rayclusters, rayjobs, rayservices]
      operations: [CREATE, UPDATE]
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [raycronjobs]
      operations: [CREATE, UPDATE]
  # The policy admits these too. Here they pass even while the policy server is down.
  matchConditions:
    - name: not-being-deleted
      expression: "!has(object.metadata.deletionTimestamp)"
  settings:
    kuberay: "1.8"
    warnOnly: true
    exemptUsers:
      # KubeRay's operator, in the namespace that you installed it in.
      - system:serviceaccount:default:kuberay-operator
