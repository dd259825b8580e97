package admission

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Decoding costs memory for each value, however few bytes it was written in: the two bytes
// of `0,` become several objects. So requests and answers are weighed by values as well as bytes.
const (
	bytesPerValue = 160
	// copiesOfAnswer is how often an answer's text is held: decoded, and in a buffer of JSON that has grown by doubling.
	copiesOfAnswer = 3
	// bytesPerEscape is what a control character adds to such a buffer.
	bytesPerEscape = 10
)

// Weigh returns about what a message costs until it has been sent, in any protocol.
func Weigh(message proto.Message) int64 { return weighMessage(message.ProtoReflect()) }

func weighMessage(message protoreflect.Message) int64 {
	weight := int64(bytesPerValue)
	for field, value := range message.Range {
		switch {
		case field.IsList():
			for i := range value.List().Len() {
				weight += weighValue(field, value.List().Get(i))
			}
		case field.IsMap():
			for key, item := range value.Map().Range {
				weight += weighValue(field.MapKey(), key.Value()) + weighValue(field.MapValue(), item)
			}
		default:
			weight += weighValue(field, value)
		}
	}
	return weight
}

func weighValue(field protoreflect.FieldDescriptor, value protoreflect.Value) int64 {
	switch {
	case field.Message() != nil:
		return weighMessage(value.Message())
	case field.Kind() == protoreflect.StringKind:
		return weighText(value.String())
	case field.Kind() == protoreflect.BytesKind:
		return weighText(value.Bytes())
	}
	return 8
}

func weighText[T string | []byte](text T) int64 {
	weight := 16 + copiesOfAnswer*int64(len(text))
	for i := range len(text) {
		if text[i] < ' ' && text[i] != '\n' {
			weight += bytesPerEscape
		}
	}
	return weight
}

// CountJSON returns at least the number of values in a JSON text, and at most twice that.
func CountJSON(data []byte, _ int64) int64 { return CountJSONText(data) }

// CountJSONText is CountJSON for a text of either type.
func CountJSONText[T string | []byte](data T) int64 {
	values := int64(1)
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values
}

// CountForm returns at least the number of values in the JSON that a form's fields may hold, but
// never more than most. It cannot tell JSON from prose, so whoever decodes such a field must count it again.
func CountForm(data []byte, most int64) int64 {
	var values int64
	for _, c := range data {
		if c == ',' || c == '[' || c == '{' || c == '%' {
			values++
		}
	}
	return min(values, most)
}

// CountProto returns the Count of a Request that holds such a message. What is malformed is left for the decoder to refuse.
func CountProto(message proto.Message) func(data []byte, most int64) int64 {
	type part struct {
		data []byte
		of   protoreflect.MessageDescriptor
	}
	return func(data []byte, most int64) (values int64) {
		for parts := []part{{data, message.ProtoReflect().Descriptor()}}; len(parts) > 0; {
			next := parts[len(parts)-1]
			parts = parts[:len(parts)-1]
			for rest := next.data; len(rest) > 0 && values <= most; {
				number, wireType, length := protowire.ConsumeField(rest)
				if length < 0 {
					break
				}
				_, _, tagLength := protowire.ConsumeTag(rest)
				encoded := rest[tagLength:length]
				rest = rest[length:]
				field := next.of.Fields().ByNumber(number)
				if field == nil {
					continue
				}
				content, _ := protowire.ConsumeBytes(encoded)
				isDelimited := wireType == protowire.BytesType
				switch {
				case isDelimited && field.Message() != nil:
					values++
					parts = append(parts, part{content, field.Message()})
				case isDelimited && field.IsPacked():
					values += int64(len(content))
				case field.IsList():
					values++
				}
			}
		}
		return values
	}
}
