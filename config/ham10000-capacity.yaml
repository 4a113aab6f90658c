# An overlay on config/ham10000.yaml: does the leak's worth grow with the model, the images and the training?
studies:
  ham10000:
    images:
      duplicates: ignore
    seeds: [0]
    models:
      - model: cnn
        sweep: {width: [16, 32, 64], size: [32, 64, 128], epochs: [10, 30], precision: [auto, float32]}
      - resnet18
      - model: resnet18
        name: resnet18-fine-tuned
        weights: timm/resnet18.a1_in1k
        params: {epochs: 5, learning_rate: 0.001}
      - {model: linear, name: frozen-linear, weights: timm/resnet18.a1_in1k, size: 128}
      - {model: nearest, name: frozen-nearest, weights: timm/resnet18.a1_in1k, size: 128}
