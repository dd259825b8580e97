# The routes that carry bytes in place of JSON. Their handlers are in the gateway's rest/workspace.go.
# `query` has the request's fields that the URL may set, or with `within` those of one of its messages.
- selector: turnstead.v1.WorkspaceService.ImportWorkspace
  put: /v1/sessions/{session_id}/workspace
  query: [agent_id, user_id, path, strip_components, merge]
  takes: [application/x-tar, application/gzip, application/zip]
- selector: turnstead.v1.WorkspaceService.ExportWorkspace
  get: /v1/sessions/{session_id}/workspace
  query: [checkpoint_id, run_id, path]
  gives: application/x-tar
- selector: turnstead.v1.WorkspaceService.ReadFile
  get: /v1/sessions/{session_id}/file
  query: [checkpoint_id, run_id, path, raw_path]
  gives: application/octet-stream
- selector: turnstead.v1.WorkspaceService.DiffWorkspace
  get: /v1/sessions/{session_id}/diff
  within: comparison
  query: [run_id, from_id, to_id, from_empty, path, from_session_id]
  gives: text/x-diff
