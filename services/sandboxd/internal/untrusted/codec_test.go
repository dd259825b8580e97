package untrusted

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/gen/guestv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

func TestCodecAgreesWithProtobufOnSmallMessages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		parts := map[string]*apiv1.Usage{}
		for i := range random.IntN(4) {
			parts[fmt.Sprint("model-", i)] = &apiv1.Usage{InputTokens: random.Int64()}
		}
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(batch(text(random.IntN(200)), usageByModel(parts)))
		if err != nil {
			t.Fatal(err)
		}
		damaged := round%2 == 1
		if damaged {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		got, want := &guestv1.WatchTurnResponse{}, &guestv1.WatchTurnResponse{}
		ours := codec{}.Unmarshal(data, got)
		theirs := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, want)
		switch {
		case ours != nil && !damaged:
			t.Errorf("%x is honest, and was refused: %v", data, ours)
		case ours == nil && (theirs != nil || !proto.Equal(got, want)):
			t.Errorf("%x gave %v, where protobuf gives %v, %v", data, got, want, theirs)
		}
	}
}
