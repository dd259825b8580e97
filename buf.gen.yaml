version: v2
plugins:
  - local: protoc-gen-go
    out: .
    opt: module=github.com/turnstead/turnstead
  - local: protoc-gen-go-grpc
    out: .
    opt: module=github.com/turnstead/turnstead
  # REST handlers stand apart, so that pkg/api does not link grpc-gateway.
  - local: protoc-gen-grpc-gateway
    out: services/gateway/internal/restgen
    strategy: all
    opt:
      - module=github.com/turnstead/turnstead/pkg/api
      - standalone=true
      - grpc_api_configuration=proto/turnstead/v1/routes.yaml
  - local: protoc-gen-openapiv2
    out: services/gateway/internal/rest
    strategy: all
    opt:
      - grpc_api_configuration=proto/turnstead/v1/routes.yaml
      - openapi_configuration=proto/turnstead/v1/openapi.yaml
      - allow_merge=true
      - merge_file_name=openapi
      - json_names_for_fields=false
      - preserve_rpc_order=true
      - openapi_naming_strategy=simple
      - simple_operation_ids=true
    types:
      - turnstead.v1
  - local: [go, run, ./scripts/apigen]
    out: .
    strategy: all
