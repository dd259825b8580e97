version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  # Methods return resources, as Google's API design guide asks.
  except: [RPC_RESPONSE_STANDARD_NAME, RPC_REQUEST_RESPONSE_UNIQUE]
breaking:
  use: [FILE]
