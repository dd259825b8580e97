openapiOptions:
  file:
    - file: turnstead/v1/agent_service.proto
      option:
        info:
          title: Turnstead
          version: v1
          description: Runs coding agents in durable, isolated sessions.
          license: {name: Apache-2.0}
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: "`Bearer `, then the shared key or a JWT."
        security:
          - securityRequirement:
              bearer: {}
  # OpenAPI forbids two paths that differ only in a parameter's name.
  field:
    - field: turnstead.v1.Session.id
      option:
        fieldConfiguration: {pathParamName: session_id}
