# A model on two GPUs for each replica. Its group can hold six of the eight replicas.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: chat
spec:
  serveConfigV2: |
    applications:
      - name: llm
        import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config:
                model_id: chat
                model_source: /models/chat
              accelerator_type: L4
              engine_kwargs:
                tensor_parallel_size: 2
              deployment_config:
                autoscaling_config:
                  min_replicas: 3
                  max_replicas: 8
  rayClusterConfig:
    rayVersion: 2.61.0
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-gpus: "0"
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray-llm:2.61.0-py312-cu130
              resources:
                limits: {cpu: 2, memory: 8Gi}
    workerGroupSpecs:
      - groupName: l4
        replicas: 1
        minReplicas: 1
        maxReplicas: 3
        resources:
          accelerator_type:L4: "1"
        template:
          spec:
            nodeSelector:
              cloud.google.com/gke-accelerator: nvidia-l4
            containers:
              - name: ray
                image: rayproject/ray-llm:2.61.0-py312-cu130
                resources:
                  limits: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 4}
