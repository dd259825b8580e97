# The TypeScript client's messages. Paths are from the repository's root.
version: v2
inputs:
  - directory: proto
    paths: [proto/turnstead/v1]
plugins:
  - local: sdk/typescript/node_modules/.bin/protoc-gen-es
    out: sdk/typescript/src/gen
    opt: [target=ts, import_extension=js]
