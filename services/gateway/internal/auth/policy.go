package auth

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/intercept"
)

// HealthService begins the names of the only methods that need no token.
const HealthService = "/grpc.health.v1.Health/"

// policy lists, for each method, the scopes of which a caller needs one; an
// empty list admits any valid token. The method then checks them against the
// agent or session that it touches. A method that is not listed needs an admin.
var policy = map[string][]Scope{
	apiv1.RunService_CreateRun_FullMethodName:   Run.onAny(),
	apiv1.RunService_GetRun_FullMethodName:      Read.onAny(),
	apiv1.RunService_ListRuns_FullMethodName:    append([]Scope{SessionsRead}, Read.onAny()...),
	apiv1.RunService_WatchRun_FullMethodName:    Run.onAny(),
	apiv1.RunService_WaitRun_FullMethodName:     Run.onAny(),
	apiv1.RunService_CancelRun_FullMethodName:   Run.onAny(),
	apiv1.RunService_ContinueRun_FullMethodName: Run.onAny(),

	apiv1.RunService_InterruptRun_FullMethodName: Run.onAny(),
	apiv1.RunService_SendMessage_FullMethodName:  Run.onAny(),
	apiv1.RunService_ResumeRun_FullMethodName:    Run.onAny(),
	apiv1.RunService_PushBranch_FullMethodName:   {SessionsWrite},

	apiv1.SecretService_PutSecret_FullMethodName:    {SecretsWrite},
	apiv1.SecretService_GetSecret_FullMethodName:    {SecretsRead},
	apiv1.SecretService_ListSecrets_FullMethodName:  {SecretsRead},
	apiv1.SecretService_DeleteSecret_FullMethodName: {SecretsDelete},

	apiv1.SetupCacheService_ListSetupCaches_FullMethodName:  {SessionsRead},
	apiv1.SetupCacheService_ClearSetupCaches_FullMethodName: {SessionsDelete},

	apiv1.SessionService_CreateSession_FullMethodName: {SessionsWrite},
	apiv1.SessionService_GetSession_FullMethodName:    {SessionsRead},
	apiv1.SessionService_ListSessions_FullMethodName:  {SessionsRead},
	apiv1.SessionService_UpdateSession_FullMethodName: {SessionsWrite},
	apiv1.SessionService_DeleteSession_FullMethodName: {SessionsDelete},

	apiv1.SessionService_DeleteUserSessions_FullMethodName: {SessionsDelete},

	apiv1.SessionService_CreateSessionToken_FullMethodName: {SessionsRead},
	apiv1.FeedService_WatchFeed_FullMethodName:             {SessionsRead},

	apiv1.WebhookService_GetWebhook_FullMethodName:          {WebhooksRead},
	apiv1.WebhookService_ListWebhooks_FullMethodName:        {WebhooksRead},
	apiv1.WebhookService_ListDeliveries_FullMethodName:      {WebhooksRead},
	apiv1.WebhookService_CreateWebhook_FullMethodName:       {WebhooksWrite},
	apiv1.WebhookService_UpdateWebhook_FullMethodName:       {WebhooksWrite},
	apiv1.WebhookService_RotateWebhookSecret_FullMethodName: {WebhooksWrite},
	apiv1.WebhookService_ReplayDeliveries_FullMethodName:    {WebhooksWrite},
	apiv1.WebhookService_DeleteWebhook_FullMethodName:       {WebhooksDelete},

	apiv1.ScheduleService_GetSchedule_FullMethodName:    {SchedulesRead},
	apiv1.ScheduleService_ListSchedules_FullMethodName:  {SchedulesRead},
	apiv1.ScheduleService_CreateSchedule_FullMethodName: {SchedulesWrite},
	apiv1.ScheduleService_UpdateSchedule_FullMethodName: {SchedulesWrite},
	apiv1.ScheduleService_PauseSchedule_FullMethodName:  {SchedulesWrite},
	apiv1.ScheduleService_ResumeSchedule_FullMethodName: {SchedulesWrite},
	apiv1.ScheduleService_RunSchedule_FullMethodName:    {SchedulesWrite},
	apiv1.ScheduleService_DeleteSchedule_FullMethodName: {SchedulesDelete},

	apiv1.PreviewService_StartPreview_FullMethodName:    Run.onAny(),
	apiv1.PreviewService_DeletePreview_FullMethodName:   Run.onAny(),
	apiv1.PreviewService_GetPreview_FullMethodName:      {SessionsRead},
	apiv1.PreviewService_ListPreviews_FullMethodName:    {SessionsRead},
	apiv1.PreviewService_WatchPreviewLog_FullMethodName: {SessionsRead},
	apiv1.PreviewService_CreateTerminal_FullMethodName:  Exec.onAny(),
	apiv1.PreviewService_WatchTerminal_FullMethodName:   Exec.onAny(),
	apiv1.PreviewService_WriteTerminal_FullMethodName:   Exec.onAny(),
	apiv1.PreviewService_DeleteTerminal_FullMethodName:  Exec.onAny(),

	apiv1.ComputerService_RetireComputer_FullMethodName: {SessionsWrite},

	apiv1.WorkspaceService_ListCheckpoints_FullMethodName: {SessionsRead},
	apiv1.WorkspaceService_ExportWorkspace_FullMethodName: {SessionsRead},
	apiv1.WorkspaceService_ListFiles_FullMethodName:       {SessionsRead},
	apiv1.WorkspaceService_ReadFile_FullMethodName:        {SessionsRead},
	apiv1.WorkspaceService_DiffWorkspace_FullMethodName:   {SessionsRead},
	apiv1.WorkspaceService_ListChanges_FullMethodName:     {SessionsRead},
	apiv1.WorkspaceService_ListForks_FullMethodName:       {SessionsRead},
	apiv1.WorkspaceService_ImportWorkspace_FullMethodName: {SessionsWrite},
	apiv1.WorkspaceService_ForkSession_FullMethodName:     {SessionsWrite},
	apiv1.WorkspaceService_RewindSession_FullMethodName:   {SessionsWrite},

	apiv1.AgentService_ListAgents_FullMethodName:      Read.onAny(),
	apiv1.AgentService_GetAgent_FullMethodName:        Read.onAny(),
	apiv1.AgentService_GetServerConfig_FullMethodName: {ConfigRead},
	apiv1.AgentService_GetCaller_FullMethodName:       {},

	apiv1.ComponentService_CreateComponent_FullMethodName:        {ComponentsWrite},
	apiv1.ComponentService_GetComponent_FullMethodName:           {ComponentsRead},
	apiv1.ComponentService_ListComponents_FullMethodName:         {ComponentsRead},
	apiv1.ComponentService_UpdateComponent_FullMethodName:        {ComponentsWrite},
	apiv1.ComponentService_DeleteComponent_FullMethodName:        {ComponentsDelete},
	apiv1.ComponentService_RestoreComponent_FullMethodName:       {ComponentsWrite},
	apiv1.ComponentService_PurgeComponent_FullMethodName:         {ComponentsDelete},
	apiv1.ComponentService_CreateComponentVersion_FullMethodName: {ComponentsWrite},
	apiv1.ComponentService_GetComponentVersion_FullMethodName:    {ComponentsRead},
	apiv1.ComponentService_ListComponentVersions_FullMethodName:  {ComponentsRead},
	apiv1.ComponentService_UpdateComponentVersion_FullMethodName: {ComponentsWrite},
	apiv1.ComponentService_DeleteComponentVersion_FullMethodName: {ComponentsDelete},
	apiv1.ComponentService_SetCurrentVersion_FullMethodName:      {ComponentsWrite},

	apiv1.TicketService_GetUsageReport_FullMethodName: append(Run.onAny(), SessionsRead),
	apiv1.TicketService_GetBudget_FullMethodName:      append(Run.onAny(), SessionsRead),

	reflectionv1.ServerReflection_ServerReflectionInfo_FullMethodName:      {},
	reflectionv1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: {},
}

// Allows fails unless the caller has one of the scopes that a method needs.
func (p *Principal) Allows(method string) error {
	if p.Confined != nil {
		return p.Confined.allows(method)
	}
	scopes, listed := policy[method]
	if !listed {
		scopes = []Scope{Admin}
	}
	if len(scopes) > 0 && !slices.ContainsFunc(scopes, p.canSome) {
		return p.denied(scopes[0])
	}
	return nil
}

func (a *Authenticator) admit(ctx context.Context, method string) (context.Context, error) {
	if strings.HasPrefix(method, HealthService) {
		return ctx, nil
	}
	var header string
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) > 0 {
		header = values[0]
	}
	p, err := a.Authenticate(header)
	if err != nil {
		return nil, err
	}
	if err := p.Allows(method); err != nil {
		return nil, err
	}
	return context.WithValue(ctx, principalKey{}, p), nil
}

// Unary is the interceptor for unary methods.
func (a *Authenticator) Unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	ctx, err := a.admit(ctx, info.FullMethod)
	if err != nil {
		return nil, err
	}
	return handler(ctx, req)
}

// Stream is the interceptor for streaming methods.
func (a *Authenticator) Stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	ctx, err := a.admit(stream.Context(), info.FullMethod)
	if err != nil {
		return err
	}
	return handler(server, intercept.WithContext(ctx, stream))
}
