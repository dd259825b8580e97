package yamlproto_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// The tests of packages config and component cover the reader with the dialect of the config file.

func read(name, text string, check func(*yamlproto.Reader)) (*configv1.Queue, error) {
	queue := &configv1.Queue{}
	r := yamlproto.NewReader(name, &yamlproto.Dialect{})
	r.Read(r.Document([]byte(text)), queue.ProtoReflect(), "", func() { check(r) })
	return queue, r.Err()
}

func TestReadsAnyMessageWithAnEmptyDialect(t *testing.T) {
	got, err := read("t.yaml", "Max-Attempts: 2\nleaseSeconds: 1m\nmax_event_bytes: 1KiB\nnotify: off", func(*yamlproto.Reader) {})
	want := &configv1.Queue{MaxAttempts: 2, LeaseSeconds: 60, MaxEventBytes: 1024, Notify: new(false)}
	if err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestComplaintsComeInTheOrderOfTheFile(t *testing.T) {
	for name, want := range map[string]string{
		"t.yaml": "t.yaml:1: notify: first\nt.yaml:2: max_attempts.absent: second",
		"":       "notify: first\nmax_attempts.absent: second",
	} {
		_, err := read(name, "notify: on\nmax_attempts: 2", func(r *yamlproto.Reader) {
			r.Complain("max_attempts.absent", "second")
			r.Complain("notify", "first")
		})
		if err == nil || err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}
