autoscaler-cannot-read-group:
  caught:
    - spec: {enableInTreeAutoscaling: true, headGroupSpec: {template: {spec: {containers: [{resources: null}]}}}}
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: null}
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{resources: {memory: 8GB}}]}
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{rayStartParams: {num-cpus: $(nproc)}}]}
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{rayStartParams: {resources: "'{\"a\": 1.0}'"}}]}
  spared:
    - worker: {template: {spec: {containers: [{resources: null}]}}}
autoscaler-misreads-resources:
  caught:
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs:
          - {resources: {nvidia.com/gpu: "1"}, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs: [{template: {spec: {containers: [{resources: {limits: {aws.amazon.com/neuroncore: 2}}}]}}}]
  spared:
    - worker: {resources: {cpu: "2"}}
hidden-from-autoscaler:
  caught:
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs: [{template: {spec: {containers: [{env: [{name: RAY_OVERRIDE_LABELS, value: '{"zone": "a"}'}]}]}}}]
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs: [{template: {spec: {containers: [{args: [export RAY_NODE_MARKET_TYPE=spot]}]}}}]
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{rayStartParams: {labels-file: /labels.yaml}}]}
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs: [{template: {spec: {containers: [{command: [ray, start, --address=h:1, --labels=a=b, --block]}]}}}]
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs:
          - labels: {a: b}
            template: {spec: {containers: [{command: [sh, -c, "ray start --address=h:1 --labels a=b,zone=$ZONE --block"]}]}}
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs:
          - template: {spec: {containers: [{command: [sh, -c, "ray start --address=h:1 --resources='{\"a\": 1}' --block"]}]}}
  spared:
    - container: {env: [{name: RAY_NODE_ZONE, value: a}]}
    - spec:
        enableInTreeAutoscaling: true
        workerGroupSpecs:
          - {labels: {a: b}, template: {spec: {containers: [{command: [ray, start, --address=h:1, --labels=a=b, --block]}]}}}
autoscaler-sized-as-worker:
  caught:
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {requests: {cpu: 8, memory: 32Gi}}}}
  spared:
    - spec: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {limits: {cpu: 2, memory: 2Gi}}}}
autoscaled-worker-restarts:
  caught:
    - spec:
        enableInTreeAutoscaling: true
        headGroupSpec: {template: {spec: {containers: [{env: [{name: RAY_enable_autoscaler_v2, value: "0"}]}]}}}
        workerGroupSpecs: [{template: {spec: {restartPolicy: OnFailure}}}]
  spared:
    - pod: {restartPolicy: Always}
ineffective-setting:
  caught:
    - spec: {autoscalerOptions: {idleTimeoutSeconds: 60}}
    - spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{maxReplicas: 2}]}
    - job: {spec: {submissionMode: HTTPMode, submitterConfig: {backoffLimit: 1}}}
    - job: {spec: {rayClusterSpec: null, clusterSelector: {ray.io/cluster: shared}}}
reserved-label:
  caught:
    - worker: {template: {metadata: {labels: {ray.io/node-type: gpu}}}}
    - worker: {labels: {ray.io/node-id: a}}
  spared:
    - worker: {labels: {ray.io/market-type: spot, ray.io/group: workers}}
