package store

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/failure"
)

const (
	maxFilterKeys  = 8
	maxFilterBytes = 1024
)

// metadataFilter is what the SQL function has_entries takes.
type metadataFilter struct {
	Keys int32
	// Entries has each form in which a key with its value may be stored.
	Entries [][]byte
}

func newMetadataFilter(wanted map[string]string) (metadataFilter, error) {
	filter := metadataFilter{Keys: int32(len(wanted))}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if len(wanted) > maxFilterKeys || len(key)+len(wanted[key]) > maxFilterBytes {
			return filter, failure.Invalid("metadata", "is too large for a filter: give at most %d keys, each with its value within %d bytes", maxFilterKeys, maxFilterBytes)
		}
		for _, value := range readingsOf(wanted[key]) {
			// Marshal fails only for text that is not UTF-8, which no request can have.
			encoded, _ := proto.Marshal(&structpb.Struct{Fields: map[string]*structpb.Value{key: value}})
			// This takes off the entry's tag and length.
			entry, _ := protowire.ConsumeBytes(encoded[1:])
			filter.Entries = append(filter.Entries, entry)
		}
	}
	return filter, nil
}

// readingsOf returns a filter's text, and the number or the boolean that it spells, if any.
func readingsOf(text string) []*structpb.Value {
	readings := []*structpb.Value{structpb.NewStringValue(text)}
	spelled := &structpb.Value{}
	if protojson.Unmarshal([]byte(text), spelled) == nil {
		switch spelled.GetKind().(type) {
		case *structpb.Value_NumberValue, *structpb.Value_BoolValue:
			readings = append(readings, spelled)
		}
	}
	return readings
}
