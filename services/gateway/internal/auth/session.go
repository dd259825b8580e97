package auth

// A session's token is sealed, and not only signed, since it goes to a browser and
// holds the claims of whoever made it. So no gateway needs to store or look up one.

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/storedv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

const sessionTokenPrefix = "tst_"

// Confinement is the one session that a token allows.
type Confinement struct {
	SessionID  string
	SessionUID uuid.UUID
	ReadOnly   bool
}

var (
	// readingMethods are all that a read-only token of a session may call, and any other may call workingMethods too.
	readingMethods = []string{
		apiv1.AgentService_GetCaller_FullMethodName, apiv1.SessionService_GetSession_FullMethodName, apiv1.FeedService_WatchFeed_FullMethodName,
		apiv1.RunService_GetRun_FullMethodName, apiv1.RunService_ListRuns_FullMethodName,
		apiv1.RunService_WatchRun_FullMethodName, apiv1.RunService_WaitRun_FullMethodName,
		apiv1.WorkspaceService_ListCheckpoints_FullMethodName, apiv1.WorkspaceService_ExportWorkspace_FullMethodName,
		apiv1.WorkspaceService_ListFiles_FullMethodName, apiv1.WorkspaceService_ReadFile_FullMethodName,
		apiv1.WorkspaceService_DiffWorkspace_FullMethodName, apiv1.WorkspaceService_ListChanges_FullMethodName,
		apiv1.PreviewService_GetPreview_FullMethodName, apiv1.PreviewService_ListPreviews_FullMethodName, apiv1.PreviewService_WatchPreviewLog_FullMethodName,
	}
	workingMethods = []string{
		apiv1.RunService_CreateRun_FullMethodName, apiv1.RunService_CancelRun_FullMethodName, apiv1.RunService_ContinueRun_FullMethodName,
		apiv1.RunService_InterruptRun_FullMethodName, apiv1.RunService_SendMessage_FullMethodName, apiv1.RunService_ResumeRun_FullMethodName,
		apiv1.PreviewService_StartPreview_FullMethodName, apiv1.PreviewService_DeletePreview_FullMethodName,
	}
)

func (c *Confinement) allows(method string) error {
	switch {
	case slices.Contains(readingMethods, method):
		return nil
	case !slices.Contains(workingMethods, method):
		return failure.New(failure.PermissionDenied, "a session's token only reads its session and works with its runs and previews: make this call from your back end")
	case c.ReadOnly:
		return failure.New(failure.PermissionDenied, "the token is read-only: have your back end make one without read_only")
	}
	return nil
}

// UseTokenKey lets the authenticator make and take the tokens of sessions. They also depend
// on any secret of `auth`, so that a copy of the database is then not enough to make one.
func (a *Authenticator) UseTokenKey(stored []byte) error {
	key, err := hkdf.Key(sha256.New, stored, a.secret, "turnstead session tokens", 32)
	if err != nil {
		return err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	a.seal, err = cipher.NewGCMWithRandomNonce(block)
	return err
}

// SessionToken returns a token with which the session's owner can do there no more than the maker may.
func (a *Authenticator) SessionToken(maker *Principal, owner string, to Confinement, expires time.Time) (string, error) {
	holder := &Principal{Subject: owner, Isolated: owner != "", Scopes: []string{SessionsRead.String()}}
	for _, scope := range Read.onAny() {
		holder.Scopes = append(holder.Scopes, scope.String())
	}
	// A stored workflow may name further agents, each of which needs its own scope.
	for _, scope := range Run.onAny() {
		if maker.IsAdmin {
			holder.Scopes = append(holder.Scopes, scope.String())
		}
	}
	for _, granted := range maker.Scopes {
		if strings.HasSuffix(granted, ":"+string(Run)) {
			holder.Scopes = append(holder.Scopes, granted)
		}
	}
	if maker.Subject == owner {
		holder.Claims = maker.Claims
	}
	rights, err := holder.Rights()
	if err != nil {
		return "", err
	}
	content, err := proto.Marshal(&storedv1.SessionToken{
		Rights: rights, SessionId: to.SessionID, SessionUid: to.SessionUID[:], ReadOnly: to.ReadOnly, Expires: expires.Unix(),
	})
	return sessionTokenPrefix + base64.RawURLEncoding.EncodeToString(a.seal.Seal(nil, nil, content, nil)), err
}

// openSessionToken returns nil for a token that is no session's, or not this installation's.
func (a *Authenticator) openSessionToken(token string) *storedv1.SessionToken {
	encoded, isOne := strings.CutPrefix(token, sessionTokenPrefix)
	if !isOne || a.seal == nil {
		return nil
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(encoded)
	content, err := a.seal.Open(nil, nil, sealed, nil)
	opened := &storedv1.SessionToken{}
	if err != nil || proto.Unmarshal(content, opened) != nil {
		return nil
	}
	return opened
}

func holderOf(token *storedv1.SessionToken) (*Principal, error) {
	holder := FromRights(token.GetRights())
	holder.Expires = time.Unix(token.GetExpires(), 0)
	if !time.Now().Before(holder.Expires) {
		return nil, failure.New(failure.Unauthenticated, "the session's token has expired: get a new one from your back end")
	}
	uid, err := uuid.FromBytes(token.GetSessionUid())
	holder.Confined = &Confinement{SessionID: token.GetSessionId(), SessionUID: uid, ReadOnly: token.GetReadOnly()}
	return holder, err
}

// Rights returns what the caller is allowed, for work that is done for it later.
func (p *Principal) Rights() (*storedv1.Rights, error) {
	claims, err := structpb.NewStruct(p.Claims)
	return &storedv1.Rights{Subject: p.Subject, Scopes: p.Scopes, IsAdmin: p.IsAdmin, Isolated: p.Isolated, Claims: claims}, err
}

// FromRights undoes Rights.
func FromRights(r *storedv1.Rights) *Principal {
	return &Principal{Subject: r.GetSubject(), Scopes: r.GetScopes(), IsAdmin: r.GetIsAdmin(), Isolated: r.GetIsolated(), Claims: r.GetClaims().AsMap()}
}
