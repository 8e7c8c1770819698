# The values of a chart that has nothing to do with machine learning.
fullnameOverride: NAME
image:
  repository: registry.example.com/NAME
  tag: 4.2.0
auth:
  enabled: true
  existingSecret: NAME-auth
web:
  replicas: 2
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
jobs:
  # Each worker takes one message at a time.
  worker:
    replicas: 4
    queues: [mail, reports, exports]
persistence:
  enabled: true
  storageClass: standard
  size: 20Gi
metrics:
  enabled: false
