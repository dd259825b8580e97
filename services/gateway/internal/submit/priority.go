package submit

import (
	"strconv"
	"strings"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
)

const (
	// maxPriority bounds a run's priority in both directions.
	maxPriority = 100
	// priorityClaim is the claim with which a token allows priorities above 0.
	priorityClaim = "max_priority"
)

// highestPriority returns the highest that the caller may give a run.
func highestPriority(caller *auth.Principal) int32 {
	if caller.IsAdmin {
		return maxPriority
	}
	var allowed float64
	switch claim := caller.Claims[priorityClaim].(type) {
	case float64:
		allowed = claim
	case string:
		// Many identity providers can only add claims that are text.
		number, _ := strconv.Atoi(strings.TrimSpace(claim))
		allowed = float64(number)
	}
	return int32(min(max(allowed, 0), maxPriority))
}

func checkPriority(caller *auth.Principal, priority int32) error {
	if priority < -maxPriority || priority > maxPriority {
		return failure.Invalid("priority", "must be from %d to %d", -maxPriority, maxPriority)
	}
	if highest := highestPriority(caller); priority > highest {
		return failure.New(failure.PermissionDenied, "the token allows a priority of at most %d: ask for less, or give the token a higher `%s` claim", highest, priorityClaim)
	}
	return nil
}
