resources: [../base]
namespace: prod
patches:
  - path: autoscale.yaml
  - path: patches/larger.yaml
    target: {kind: RayCluster}
