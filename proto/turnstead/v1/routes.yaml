# The REST form of each method. Keeping routes out of the .proto files lets
# those compile with no third-party imports.
type: google.api.Service
config_version: 3
http:
  rules:
    - {selector: turnstead.v1.RunService.CreateRun, post: /v1/runs, body: "*"}
    - {selector: turnstead.v1.RunService.ListRuns, get: /v1/runs}
    - {selector: turnstead.v1.RunService.GetRun, get: "/v1/runs/{run_id}"}
    - {selector: turnstead.v1.RunService.WatchRun, get: "/v1/runs/{run_id}:watch"}
    - {selector: turnstead.v1.RunService.WaitRun, get: "/v1/runs/{run_id}:wait"}
    - {selector: turnstead.v1.RunService.CancelRun, post: "/v1/runs/{run_id}:cancel", body: "*"}
    - {selector: turnstead.v1.RunService.ContinueRun, post: "/v1/runs/{run_id}:continue", body: "*"}
    - {selector: turnstead.v1.RunService.InterruptRun, post: "/v1/runs/{run_id}:interrupt", body: "*"}
    - {selector: turnstead.v1.RunService.SendMessage, post: "/v1/runs/{run_id}:send", body: "*"}
    - {selector: turnstead.v1.RunService.ResumeRun, post: "/v1/runs/{run_id}:resume", body: "*"}
    - {selector: turnstead.v1.RunService.PushBranch, post: "/v1/sessions/{session_id}:pushBranch", body: "*"}

    - {selector: turnstead.v1.SessionService.CreateSession, post: /v1/sessions, body: session}
    - {selector: turnstead.v1.SessionService.ListSessions, get: /v1/sessions}
    - {selector: turnstead.v1.SessionService.GetSession, get: "/v1/sessions/{session_id}"}
    - {selector: turnstead.v1.SessionService.UpdateSession, patch: "/v1/sessions/{session.id}", body: session}
    - {selector: turnstead.v1.SessionService.DeleteSession, delete: "/v1/sessions/{session_id}"}
    - {selector: turnstead.v1.SessionService.DeleteUserSessions, post: "/v1/sessions:deleteByUser", body: "*"}
    - {selector: turnstead.v1.SessionService.CreateSessionToken, post: "/v1/sessions/{session_id}:createToken", body: "*"}

    - {selector: turnstead.v1.AgentService.ListAgents, get: /v1/agents}
    - {selector: turnstead.v1.AgentService.GetAgent, get: "/v1/agents/{agent_id}"}
    - {selector: turnstead.v1.AgentService.GetServerConfig, get: /v1/config}
    - {selector: turnstead.v1.AgentService.GetCaller, get: /v1/caller}

    - {selector: turnstead.v1.ComponentService.CreateComponent, post: /v1/components, body: "*"}
    - {selector: turnstead.v1.ComponentService.ListComponents, get: /v1/components}
    - {selector: turnstead.v1.ComponentService.GetComponent, get: "/v1/components/{component_id}"}
    - {selector: turnstead.v1.ComponentService.UpdateComponent, patch: "/v1/components/{component_id}", body: "*"}
    - {selector: turnstead.v1.ComponentService.DeleteComponent, delete: "/v1/components/{component_id}"}
    - {selector: turnstead.v1.ComponentService.RestoreComponent, post: "/v1/components/{component_id}:restore", body: "*"}
    - {selector: turnstead.v1.ComponentService.PurgeComponent, post: "/v1/components/{component_id}:purge", body: "*"}
    - {selector: turnstead.v1.ComponentService.CreateComponentVersion, post: "/v1/components/{component_id}/versions", body: "*"}
    - {selector: turnstead.v1.ComponentService.ListComponentVersions, get: "/v1/components/{component_id}/versions"}
    - {selector: turnstead.v1.ComponentService.GetComponentVersion, get: "/v1/components/{component_id}/versions/{version}"}
    - {selector: turnstead.v1.ComponentService.UpdateComponentVersion, patch: "/v1/components/{component_id}/versions/{version}", body: "*"}
    - {selector: turnstead.v1.ComponentService.DeleteComponentVersion, delete: "/v1/components/{component_id}/versions/{version}"}
    - {selector: turnstead.v1.ComponentService.SetCurrentVersion, post: "/v1/components/{component_id}/versions/{version}:setCurrent", body: "*"}

    - {selector: turnstead.v1.TicketService.ListTickets, get: /v1/tickets}
    - {selector: turnstead.v1.TicketService.GetTicket, get: "/v1/tickets/{run_id}"}
    - {selector: turnstead.v1.TicketService.RequeueTicket, post: "/v1/tickets/{run_id}:requeue", body: "*"}
    - {selector: turnstead.v1.TicketService.GetQueueStats, get: /v1/queue/stats}
    - {selector: turnstead.v1.TicketService.GetUsageReport, get: /v1/usage}
    - {selector: turnstead.v1.TicketService.GetBudget, get: /v1/budget}

    - {selector: turnstead.v1.ComputerService.RetireComputer, post: "/v1/sessions/{session_id}:retireComputer", body: "*"}
    - {selector: turnstead.v1.ComputerService.SweepWarm, post: "/v1/computers:sweepWarm", body: "*"}
    - {selector: turnstead.v1.ComputerService.ListNodes, get: /v1/nodes}
    - {selector: turnstead.v1.ComputerService.ListComputers, get: /v1/computers}
    - {selector: turnstead.v1.ComputerService.DrainNode, post: "/v1/nodes/{node_id}:drain", body: "*"}

    # The routes that carry archives, files and patches are in the gateway's rest/workspace.go.
    - {selector: turnstead.v1.WorkspaceService.ListCheckpoints, get: "/v1/sessions/{session_id}/checkpoints"}
    - {selector: turnstead.v1.WorkspaceService.ListFiles, get: "/v1/sessions/{session_id}/files"}
    - {selector: turnstead.v1.WorkspaceService.ListChanges, get: "/v1/sessions/{session_id}/changes"}
    - {selector: turnstead.v1.WorkspaceService.ForkSession, post: "/v1/sessions/{session_id}:fork", body: "*"}
    - {selector: turnstead.v1.WorkspaceService.ListForks, get: "/v1/sessions/{session_id}/forks"}
    - {selector: turnstead.v1.WorkspaceService.RewindSession, post: "/v1/sessions/{session_id}:rewind", body: "*"}

    - {selector: turnstead.v1.SecretService.PutSecret, put: "/v1/secrets/{name}", body: "*"}
    - {selector: turnstead.v1.SecretService.GetSecret, get: "/v1/secrets/{name}"}
    - {selector: turnstead.v1.SecretService.ListSecrets, get: /v1/secrets}
    - {selector: turnstead.v1.SecretService.DeleteSecret, delete: "/v1/secrets/{name}"}
    - {selector: turnstead.v1.SecretService.RotateSecretsKey, post: "/v1/secrets:rotateKey", body: "*"}

    - {selector: turnstead.v1.SetupCacheService.ListSetupCaches, get: /v1/setupCaches}
    - {selector: turnstead.v1.SetupCacheService.ClearSetupCaches, post: "/v1/setupCaches:clear", body: "*"}

    - {selector: turnstead.v1.StoreService.VerifyCheckpoints, post: "/v1/checkpoints:verify", body: "*"}

    - {selector: turnstead.v1.FeedService.WatchFeed, get: /v1/feed}

    - {selector: turnstead.v1.WebhookService.CreateWebhook, post: /v1/webhooks, body: "*"}
    - {selector: turnstead.v1.WebhookService.ListWebhooks, get: /v1/webhooks}
    - {selector: turnstead.v1.WebhookService.GetWebhook, get: "/v1/webhooks/{webhook_id}"}
    - {selector: turnstead.v1.WebhookService.UpdateWebhook, patch: "/v1/webhooks/{webhook_id}", body: "*"}
    - {selector: turnstead.v1.WebhookService.DeleteWebhook, delete: "/v1/webhooks/{webhook_id}"}
    - {selector: turnstead.v1.WebhookService.RotateWebhookSecret, post: "/v1/webhooks/{webhook_id}:rotateSecret", body: "*"}
    - {selector: turnstead.v1.WebhookService.ListDeliveries, get: "/v1/webhooks/{webhook_id}/deliveries"}
    - {selector: turnstead.v1.WebhookService.ReplayDeliveries, post: "/v1/webhooks/{webhook_id}:replay", body: "*"}

    - {selector: turnstead.v1.ScheduleService.CreateSchedule, post: /v1/schedules, body: schedule}
    - {selector: turnstead.v1.ScheduleService.ListSchedules, get: /v1/schedules}
    - {selector: turnstead.v1.ScheduleService.GetSchedule, get: "/v1/schedules/{schedule_id}"}
    - {selector: turnstead.v1.ScheduleService.UpdateSchedule, patch: "/v1/schedules/{schedule_id}", body: schedule}
    - {selector: turnstead.v1.ScheduleService.DeleteSchedule, delete: "/v1/schedules/{schedule_id}"}
    - {selector: turnstead.v1.ScheduleService.PauseSchedule, post: "/v1/schedules/{schedule_id}:pause", body: "*"}
    - {selector: turnstead.v1.ScheduleService.ResumeSchedule, post: "/v1/schedules/{schedule_id}:resume", body: "*"}
    - {selector: turnstead.v1.ScheduleService.RunSchedule, post: "/v1/schedules/{schedule_id}:run", body: "*"}

    - {selector: turnstead.v1.PreviewService.StartPreview, post: "/v1/sessions/{session_id}/previews", body: "*"}
    - {selector: turnstead.v1.PreviewService.ListPreviews, get: "/v1/sessions/{session_id}/previews"}
    - {selector: turnstead.v1.PreviewService.GetPreview, get: "/v1/sessions/{session_id}/previews/{preview_id}"}
    - {selector: turnstead.v1.PreviewService.DeletePreview, delete: "/v1/sessions/{session_id}/previews/{preview_id}"}
    - {selector: turnstead.v1.PreviewService.WatchPreviewLog, get: "/v1/sessions/{session_id}/previews/{preview_id}/log"}
    - {selector: turnstead.v1.PreviewService.CreateTerminal, post: "/v1/sessions/{session_id}/terminals", body: "*"}
    - {selector: turnstead.v1.PreviewService.WatchTerminal, get: "/v1/sessions/{session_id}/terminals/{terminal_id}/output"}
    - {selector: turnstead.v1.PreviewService.WriteTerminal, post: "/v1/sessions/{session_id}/terminals/{terminal_id}:write", body: "*"}
    - {selector: turnstead.v1.PreviewService.DeleteTerminal, delete: "/v1/sessions/{session_id}/terminals/{terminal_id}"}
