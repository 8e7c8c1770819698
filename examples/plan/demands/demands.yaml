demands:
  - name: train
    count: 10
    resources: {CPU: 4, GPU: 1}
    labelSelector:
      ray.io/accelerator-type: H100
    fallback:
      - ray.io/accelerator-type: A100
  - name: preprocess
    count: 40
    resources: {CPU: 1}
  - name: evaluate
    count: 2
    resources: {CPU: 1, TPU: 4}
