# What a data pipeline might ask Ray for at one moment.
demands:
  - name: parse
    count: 100
    resources: {CPU: 0.5}
  - name: aggregate
    count: 4
    resources: {CPU: 4}
