# Heads around the memory that their processes were measured to take.
head-memory-too-small:
  caught:
    - head: {template: {spec: {containers: [{resources: {limits: {memory: 500M}}}]}}}
    - head: {template: {spec: {containers: [{resources: {limits: {memory: 0.5Gi}}}]}}}
    - service: {spec: {rayClusterConfig: {headGroupSpec: &gibibyte {template: {spec: {containers: [{resources: {limits: {memory: 1Gi}}}]}}}}}}
    - service: {spec: {rayClusterConfig: {headGroupSpec: &tight {template: {spec: {containers: [{resources: {limits: {memory: 2Gi}}}]}}}}}}
  spared:
    - {alone: true, head: *tight}
    - {alone: true, head: *gibibyte}
    - head: {template: {spec: {containers: [{resources: {limits: {memory: 3G}}}]}}}
    - spec:
        rayVersion: 2.9.0
        headGroupSpec: {template: {spec: {containers: [{image: "rayproject/ray:2.9.0", resources: {limits: {memory: 512Mi}}}]}}}
        workerGroupSpecs: [{template: {spec: {containers: [{image: "rayproject/ray:2.9.0"}]}}}]
    - container: {resources: {limits: {memory: 512Mi}}}
