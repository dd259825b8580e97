package admission

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// randomValue returns a JSON value, and how many values it is made of.
func randomValue(random *rand.Rand, depth int) (any, int64) {
	kind := random.IntN(5)
	if depth == 0 {
		kind = random.IntN(3)
	}
	count := int64(1)
	switch kind {
	case 0:
		return random.Float64(), count
	case 1:
		return nil, count
	case 2:
		return randomText(random), count
	case 3:
		list := []any{}
		for range random.IntN(6) {
			item, inside := randomValue(random, depth-1)
			list = append(list, item)
			count += inside
		}
		return list, count
	}
	object := map[string]any{}
	for i := range random.IntN(6) {
		member, inside := randomValue(random, depth-1)
		object[fmt.Sprint(randomText(random), i)] = member
		count += inside
	}
	return object, count
}

// randomText is made of what has a meaning outside a string.
func randomText(random *rand.Rand) string {
	const characters = `"\,[]{}: `
	text := make([]byte, random.IntN(12))
	for i := range text {
		text[i] = characters[random.IntN(len(characters))]
	}
	return string(text)
}

func TestCountsAreNeverTooLowNorFarTooHigh(t *testing.T) {
	for seed := range uint64(2000) {
		value, values := randomValue(rand.New(rand.NewPCG(seed, 1)), 4)
		text, _ := json.Marshal(value)
		if got := CountJSON(text, math.MaxInt64); got < values || got > 2*values {
			t.Fatalf("seed %d: counted %d of the %d values in %s", seed, got, values, text)
		}
		message, _ := structpb.NewValue(value)
		data, _ := proto.Marshal(message)
		// The request itself is not counted. A member of an object is three messages at most.
		if got := CountProto(message)(data, math.MaxInt64); got < values-1 || got > 3*values {
			t.Fatalf("seed %d: counted %d of the %d values in the message %s", seed, got, values, text)
		}
	}
}

func TestCountsOfDamagedRequestsAreBoundedByTheirSize(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 2))
		value, _ := randomValue(random, 4)
		message, _ := structpb.NewValue(value)
		data, _ := proto.Marshal(message)
		for range 3 {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		data = data[:random.IntN(len(data)+1)]
		if got := max(CountProto(message)(data, math.MaxInt64), CountJSON(data, math.MaxInt64)); got > int64(len(data))+1 {
			t.Fatalf("seed %d: counted %d values in %d bytes", seed, got, len(data))
		}
	}
}
