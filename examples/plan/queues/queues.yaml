partitions:
  - name: default
    queues:
      - name: root
        queues:
          - name: research
            submitacl: "*"
            resources:
              max: {vcore: 4, memory: 16Gi}
