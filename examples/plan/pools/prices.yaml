# These figures are made up. Write your own.
currency: EUR
perHour:
  cpu: 0.1
  memory: 0.01
overrides:
  - nodeSelector: {karpenter.sh/nodepool: gpu}
    perHour: {nvidia.com/gpu: 2}
