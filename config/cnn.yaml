# An overlay on config/config.yaml that adds a network to the photos study. It needs the `torch` extra.
studies:
  photos:
    models:
      - forest
      - {model: cnn, params: {batch_size: 32}}
