demands:
  - name: preprocess
    count: 20
    resources: {CPU: 1}
