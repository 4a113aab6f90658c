# An overlay on config/ham10000.yaml: the published protocol, with one 80/20 holdout per arm and seed.
studies:
  ham10000:
    design: holdout
    seeds: [0, 1, 2, 3, 4, 5, 6, 7]
