image: rayproject/ray:2.56.0
pools:
  workers: {min: 1, max: 4}
