package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"
)

func addMetadataFilter(cmd *cobra.Command, pairs *[]string) {
	cmd.Flags().StringArrayVar(pairs, "metadata", nil, "only those whose metadata has this KEY=VALUE; may be repeated")
}

// parsePairs reads the values of --metadata. Only the first = of each divides it.
func parsePairs(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, exitError{exitUsage, fmt.Sprintf("--metadata cannot be %q: write KEY=VALUE", pair)}
		}
		values[key] = value
	}
	return values, nil
}

// parseMetadata returns nil if there is no pair.
func parseMetadata(pairs []string) (*structpb.Struct, error) {
	values, err := parsePairs(pairs)
	if len(values) == 0 {
		return nil, err
	}
	metadata := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for key, value := range values {
		metadata.Fields[key] = structpb.NewStringValue(value)
	}
	return metadata, nil
}
