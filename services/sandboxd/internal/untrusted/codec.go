package untrusted

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

const (
	// maxDepth is that of the deepest honest message: a response, its event, that
	// event's usage, an entry of its map by_model, and that entry's value.
	maxDepth = 5
	// maxFields bounds the fields of any one message. Only a batch of events comes near it.
	maxFields = 2*layout.MaxBatch + 1
	// maxMessages holds a response whose events are all usage, with every model.
	maxMessages = (layout.MaxBatch + 2) * (2 + 2*layout.MaxModels)
)

// codec refuses messages that would be far larger decoded than encoded.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) ([]byte, error) { return proto.Marshal(v.(proto.Message)) }

func (codec) Unmarshal(data []byte, v any) error {
	message := v.(proto.Message)
	var counted census
	if !counted.admits(data, message.ProtoReflect().Descriptor(), 1) {
		return errors.New("malformed, or too many fields")
	}
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}

// census counts the messages within an encoded one, without decoding any.
type census struct{ messages int }

// admits reports whether a message at this depth is well formed, and within the bounds.
func (c *census) admits(data []byte, kind protoreflect.MessageDescriptor, depth int) bool {
	c.messages++
	if depth > maxDepth || c.messages > maxMessages {
		return false
	}
	for fields := 1; len(data) > 0; fields++ {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 || fields > maxFields {
			return false
		}
		field := kind.Fields().ByNumber(number)
		if field != nil && field.Message() != nil && wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tagSize:])
			if !c.admits(inner, field.Message(), depth+1) {
				return false
			}
		}
		data = data[size:]
	}
	return true
}
