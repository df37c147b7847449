# The stubs go in the client's own package, so no file of the module imports the module's path.
version: v2
inputs:
  - directory: ../../../proto
managed:
  enabled: true
  override:
    - file_option: go_package
      path: croupier
      value: croupier/v1;croupier
plugins:
  - local: [go, tool, protoc-gen-go]
    out: .
    opt: module=croupier/v1
  - local: [go, tool, protoc-gen-go-grpc]
    out: .
    opt: module=croupier/v1
