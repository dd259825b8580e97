package kube

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodVerbs is all that the provider does with pods.
var PodVerbs = []string{"get", "list", "watch", "create", "delete"}

// May reports whether this client may do something with the pods of a namespace, or of every one if that is empty.
func (c *Client) May(ctx context.Context, verb, namespace string) (bool, error) {
	question := fmt.Appendf(nil, `{"spec": {"resourceAttributes": {"resource": "pods", "verb": %q, "namespace": %q}}}`, verb, namespace)
	result := do(ctx, c.api.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").SetHeader("Content-Type", "application/json").Body(question))
	var review struct{ Status struct{ Allowed bool } }
	answer, err := result.Raw()
	if err == nil {
		err = json.Unmarshal(answer, &review)
	}
	return review.Status.Allowed, err
}

// ReadNamespace returns the metadata of the client's namespace.
func (c *Client) ReadNamespace(ctx context.Context) (metav1.ObjectMeta, error) {
	var namespace metav1.PartialObjectMetadata
	answer, err := do(ctx, c.api.Get().Resource("namespaces").Name(c.Namespace)).Raw()
	if err == nil {
		err = json.Unmarshal(answer, &namespace)
	}
	return namespace.ObjectMeta, err
}
