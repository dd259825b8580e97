# Adds the scripted model to docker-compose.yml.
services:
  model:
    image: ${MODEL_IMAGE}
    command: [/model, -listen, "0.0.0.0:7799"]
