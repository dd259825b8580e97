package claude

import (
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestATurnHasOnlyWhatEachModelHasGained(t *testing.T) {
	var m meter
	m.account(modelUsage{"big[1m]": {InputTokens: 100, OutputTokens: 10, CostUSD: 1}, "earlier": {InputTokens: 5, OutputTokens: 1}})
	m.account(modelUsage{
		"big[1m]": {InputTokens: 130, OutputTokens: 12, CostUSD: 1.5}, "earlier": {InputTokens: 5, OutputTokens: 1}, "small": {InputTokens: 7, OutputTokens: 1},
	})
	want := &apiv1.Usage{InputTokens: 37, OutputTokens: 3, CostUsd: 0.5, ByModel: map[string]*apiv1.Usage{
		"big": {InputTokens: 30, OutputTokens: 2, CostUsd: 0.5}, "small": {InputTokens: 7, OutputTokens: 1},
	}}
	if got := m.total(); !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
