# YuniKorn's queues.yaml, with a queue for each team. A pod that names none of them lands in root.default.
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: research
            resources:
              max: {vcore: 64, memory: 256Gi, nvidia.com/gpu: 4}
          - name: batch
            resources:
              max: {vcore: 128, memory: 512Gi}
          - name: default
            resources:
              max: {vcore: 16, memory: 64Gi}
