# An overlay on config/ham10000.yaml, for a GPU and the original images. It has not been run.
studies:
  ham10000:
    images:
      duplicates: ignore
      size: 224
    models:
      - {model: cnn, params: {device: cuda}, sweep: {size: [64, 224]}}
      - {model: resnet18, params: {device: cuda}}
      - model: resnet18
        name: resnet18-fine-tuned
        weights: timm/resnet18.a1_in1k
        params: {epochs: 5, learning_rate: 0.001, device: cuda}
      - {model: linear, name: frozen-linear, weights: timm/resnet18.a1_in1k}
      - {model: nearest, name: frozen-nearest, weights: timm/resnet18.a1_in1k}
