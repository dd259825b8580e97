package kubernetes

import (
	"cmp"
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/turnstead/turnstead/internal/failure"
)

// These include states that the test cluster cannot be made to show.
func TestWhatAStatusMeans(t *testing.T) {
	state := func(container, state string) string {
		return `"containerStatuses": [{"name": "` + container + `", "state": {` + state + `}}]`
	}
	const disrupted = `"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]`
	for status, want := range map[string]failure.Reason{
		state("prepare", `"terminated": {"exitCode": 0}`):                                       "",
		state("sidecar", `"terminated": {"exitCode": 1}`):                                       "",
		state("sidecar", `"waiting": {"reason": "ErrImagePull"}`):                               "",
		state("guest", `"waiting": {"reason": "ErrImagePull", "message": "pull QPS exceeded"}`): "",
		disrupted: "",
		state("prepare", `"waiting": {"reason": "ImagePullBackOff"}`):                              "",
		state("prepare", `"waiting": {"reason": "InvalidImageName"}`):                              failure.ImageMissing,
		state("prepare", `"terminated": {"exitCode": 128, "reason": "StartError"}`):                failure.ComputerFailed,
		state("prepare", `"terminated": {"exitCode": 1}`):                                          failure.ComputerLost,
		state("guest", `"terminated": {"exitCode": 137, "reason": "OOMKilled"}`):                   failure.OutOfMemory,
		state("guest", `"terminated": {"exitCode": 137}`):                                          failure.ComputerLost,
		state("guest", `"terminated": {"exitCode": 137, "reason": "OOMKilled"}`) + "," + disrupted: failure.ComputerEvicted,
		`"phase": "Failed", "reason": "OutOfmemory"`:                                               failure.ComputerEvicted,
		`"phase": "Failed", "reason": "DeadlineExceeded"`:                                          failure.ComputerLost,
	} {
		pod := &corev1.Pod{}
		if err := json.Unmarshal([]byte(`{"spec": {"containers": [{}]}, "status": {`+status+`}}`), pod); err != nil {
			t.Fatal(err)
		}
		err := startFailure(pod)
		if lost := lossOf(pod); lost != nil {
			err = cmp.Or(err, error(lost))
		}
		if (err == nil) != (want == "") || err != nil && !failure.Is(err, want) {
			t.Errorf("%s gave %v, want %q", status, err, want)
		}
	}
}
