package kubernetes

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/turnstead/turnstead/internal/failure"
)

func TestOnlyRepeatedRefusalsEndAPull(t *testing.T) {
	states := map[rune]corev1.ContainerStateWaiting{
		'n': {Reason: "ErrImagePull", Message: `failed to resolve reference "r/a:1": r/a:1: not found`},
		'u': {Reason: "ErrImagePull", Message: "unexpected status from HEAD request: 401 Unauthorized"},
		'o': {Reason: "ErrImagePull", Message: "unexpected status from HEAD request: 503 Service Unavailable"},
		'h': {Reason: "ErrImagePull", Message: "dial tcp: lookup r: no such host"},
		'q': {Reason: "ErrImagePull", Message: "pull QPS exceeded"},
		'b': {Reason: "ImagePullBackOff", Message: `Back-off pulling image "r/a:1"`},
		'i': {Reason: "PodInitializing"},
	}
	// Each letter is one status. The last one may fail the start, or leave a cause to report once the time is over.
	for statuses, want := range map[string]struct {
		fails bool
		cause string
	}{
		"in":        {false, "not found"},
		"innnbbb":   {false, "not found"},
		"inbn":      {true, "not found"},
		"iubobu":    {true, "401"},
		"iobhbqbob": {false, "503"},
		"inbi":      {false, ""},
	} {
		var pulled pulls
		var err error
		for _, letter := range statuses {
			if err != nil {
				t.Errorf("%s failed early: %v", statuses, err)
			}
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "r/a:1"}}}}
			pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: prepareContainer, State: corev1.ContainerState{Waiting: new(states[letter])}}}
			err = pulled.observe(pod)
		}
		if failure.Is(err, failure.ImagePullFailed) != want.fails || !strings.Contains(pulled.cause, want.cause) || (pulled.cause == "") != (want.cause == "") {
			t.Errorf("%s gave %v and the cause %q, want %+v", statuses, err, pulled.cause, want)
		}
	}
}
