package agentcore_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	region     = "eu-west-1"
	account    = "123456789012"
	accessKey  = "DUMMYKEY"
	runtimeID  = "turnstead-a1B2c3D4e5"
	runtimeARN = "arn:aws:bedrock-agentcore:" + region + ":" + account + ":runtime/" + runtimeID
	roleName   = "turnstead-agentcore-" + region
	roleARN    = "arn:aws:iam::" + account + ":role/" + roleName
	ecrLogin   = "AWS:pass:word"
)

type object = map[string]any

// cloud is one account's STS, ECR, IAM and AgentCore control plane.
type cloud struct {
	t        *testing.T
	url      string
	registry string

	mu sync.Mutex
	// changes lists the actions that were allowed and write.
	changes []string
	// denied is an action that the caller lacks, and failure why the next version fails.
	denied, failure string
	// oldMetadata makes a new runtime start without MMDSv2.
	oldMetadata bool

	repository                     string
	roleDescription, trust, policy string
	runtime                        object
	version, live                  int
	// These count the calls for which a change is not yet over.
	roleLag, runtimeLag int
}

func newCloud(t *testing.T) *cloud {
	c := &cloud{t: t, registry: "registry.invalid"}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *cloud) takeChanges() (changes string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changes = strings.Join(c.changes, " ")
	c.changes = nil
	return changes
}

// refusal is an error of AWS.
type refusal struct {
	status        int
	code, message string
}

var (
	signedScope   = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=` + accessKey + `/\d{8}/` + region + `/([a-z-]+)/aws4_request,`)
	controlRoutes = map[string]string{
		"POST /runtimes/":                  "ListAgentRuntimes",
		"PUT /runtimes/":                   "CreateAgentRuntime",
		"GET /runtimes/" + runtimeID + "/": "GetAgentRuntime",
		"PUT /runtimes/" + runtimeID + "/": "UpdateAgentRuntime",
		"GET /runtimes/" + runtimeID + "/runtime-endpoints/DEFAULT/": "GetAgentRuntimeEndpoint",
	}
)

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	scope := signedScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		c.t.Errorf("a request is not signed for the account and region: %v", r.Header)
		return
	}
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	var input object
	_ = json.Unmarshal(body, &input)
	service := scope[1]
	name := form.Get("Action")
	inXML := service == "iam" || service == "sts"
	if service == "ecr" {
		_, name, _ = strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	} else if !inXML {
		name = controlRoutes[r.Method+" "+r.URL.Path]
	}

	var answer any
	switch action := service + ":" + name; {
	case action == c.denied && inXML:
		answer = refusal{403, "AccessDenied", "not authorized"}
	case action == c.denied:
		answer = refusal{403, "AccessDeniedException", "not authorized"}
	case inXML:
		answer = c.identity(name, form)
	case service == "ecr":
		answer = c.ecr(name, input)
	default:
		answer = c.control(name, r.URL.Query(), input)
	}
	if answer == nil {
		c.t.Errorf("unexpected request to %s: %s %s %s", service, r.Method, r.URL, body)
		answer = refusal{400, "Unexpected", ""}
	}
	switch answer := answer.(type) {
	case refusal:
		w.Header().Set("X-Amzn-ErrorType", answer.code)
		w.WriteHeader(answer.status)
		if inXML {
			_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", answer.code, answer.message)
		} else {
			_ = json.NewEncoder(w).Encode(object{"message": answer.message})
		}
		return
	case string:
		_, _ = fmt.Fprintf(w, "<%sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", name, answer)
	default:
		_ = json.NewEncoder(w).Encode(answer)
	}
	if !slices.ContainsFunc([]string{"Get", "List", "Describe"}, func(verb string) bool { return strings.HasPrefix(name, verb) }) {
		c.changes = append(c.changes, name)
	}
}

// encoded is a policy as IAM returns it.
func encoded(policy string) string {
	return strings.ReplaceAll(url.QueryEscape(strings.ReplaceAll(policy, "\n", "")), "+", "%20")
}

func (c *cloud) identity(action string, form url.Values) any {
	document := form.Get("PolicyDocument") + form.Get("AssumeRolePolicyDocument")
	switch {
	case action == "GetCallerIdentity":
		return "<Arn>arn:aws:iam::" + account + ":user/deployer</Arn>"
	case form.Get("RoleName") != roleName, document != "" && !json.Valid([]byte(document)):
		return nil
	case action == "CreateRole" && c.trust == "":
		c.trust = document
		c.roleDescription = form.Get("Description")
	case c.trust == "", action == "GetRolePolicy" && c.policy == "":
		return refusal{404, "NoSuchEntity", "not found"}
	case action == "GetRolePolicy":
		return "<PolicyDocument>" + encoded(c.policy) + "</PolicyDocument>"
	case action == "PutRolePolicy":
		c.policy = document
		c.roleLag = 2
		return ""
	case action == "UpdateAssumeRolePolicy":
		c.trust = document
		return ""
	case action != "GetRole":
		return nil
	}
	return fmt.Sprintf("<Role><Arn>%s</Arn><Description>%s</Description><AssumeRolePolicyDocument>%s</AssumeRolePolicyDocument></Role>",
		roleARN, c.roleDescription, encoded(c.trust))
}

func (c *cloud) ecr(action string, input object) any {
	switch {
	case action == "GetAuthorizationToken":
		return object{"authorizationData": []object{{"authorizationToken": base64.StdEncoding.EncodeToString([]byte(ecrLogin))}}}
	case action == "CreateRepository" && c.repository == "":
		c.repository = fmt.Sprint(input["repositoryName"])
		return object{"repository": object{"repositoryUri": c.registry + "/" + c.repository}}
	case action != "DescribeRepositories":
		return nil
	case fmt.Sprint(input["repositoryNames"]) != "["+c.repository+"]":
		return refusal{400, "RepositoryNotFoundException", "not found"}
	}
	return object{"repositories": []object{{"repositoryUri": c.registry + "/" + c.repository}}}
}

func (c *cloud) control(action string, query url.Values, input object) any {
	switch {
	case action == "ListAgentRuntimes" && query.Get("nextToken") == "":
		return object{"agentRuntimes": []object{{"agentRuntimeName": "turnstead_other", "agentRuntimeId": "turnstead_other-0000000000"}}, "nextToken": "more"}
	case action == "ListAgentRuntimes" && c.runtime == nil:
		return object{"agentRuntimes": []object{}}
	case action == "ListAgentRuntimes":
		return object{"agentRuntimes": []object{{"agentRuntimeName": "turnstead", "agentRuntimeId": runtimeID}}}
	case action == "CreateAgentRuntime" && c.runtime == nil && input["agentRuntimeName"] == "turnstead":
		input["metadataConfiguration"] = object{"requireMMDSV2": !c.oldMetadata}
		input["lifecycleConfiguration"] = object{"idleRuntimeSessionTimeout": 900, "maxLifetime": 28800}
		return c.newVersion(input, "CREATE")
	case c.runtime == nil:
		return nil
	case action == "UpdateAgentRuntime" && c.runtimeLag > 0:
		return refusal{409, "ConflictException", "a change is under way"}
	case action == "UpdateAgentRuntime":
		return c.newVersion(input, "UPDATE")
	case action == "GetAgentRuntime" && c.runtimeLag > 0:
		c.runtimeLag--
		return object{"status": "UPDATING"}
	case action == "GetAgentRuntime":
		return c.runtime
	case action == "GetAgentRuntimeEndpoint":
		// The first look finds the former version.
		defer func() { c.live = c.version }()
		return object{"status": "READY", "liveVersion": fmt.Sprint(c.live)}
	}
	return nil
}

// newVersion keeps nothing that the request leaves out.
func (c *cloud) newVersion(input object, verb string) any {
	if !strings.Contains(fmt.Sprint(input["agentRuntimeArtifact"]), "containerUri:"+c.registry+"/"+c.repository+"@sha256:") || input["networkConfiguration"] == nil {
		return nil
	}
	c.roleLag--
	if c.roleLag >= 0 || c.policy == "" || input["roleArn"] != roleARN {
		return refusal{400, "ValidationException", "Role validation failed"}
	}
	c.runtime = input
	c.runtimeLag = 2
	c.version++
	input["agentRuntimeId"] = runtimeID
	input["agentRuntimeArn"] = runtimeARN
	input["agentRuntimeVersion"] = fmt.Sprint(c.version)
	input["status"] = "READY"
	if c.failure != "" {
		input["status"] = verb + "_FAILED"
		input["failureReason"] = c.failure
		c.failure = ""
	}
	return object{"agentRuntimeId": runtimeID}
}
