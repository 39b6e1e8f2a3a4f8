package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"mirwatch/internal/access"
)

// MaxCostly is how many uploads, and how many exports, one gateway or service works on at once.
const MaxCostly = 4

// Slots bounds how much costly work of one kind is under way, and with it the memory in use.
type Slots struct {
	kind     string
	patience time.Duration
	taken    chan struct{}
}

// NewSlots returns MaxCostly slots. A request waits for one as long as given.
func NewSlots(kind string, patience time.Duration) Slots {
	return Slots{kind, patience, make(chan struct{}, MaxCostly)}
}

// Take waits for a slot. Release must follow unless it fails.
func (s Slots) Take(ctx context.Context) error {
	select {
	case s.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
	case <-time.After(s.patience):
	}
	return Errorf(http.StatusServiceUnavailable, "%d %s are under way; try again", MaxCostly, s.kind)
}

// Release frees a slot.
func (s Slots) Release() { <-s.taken }

// Throttle counts a request against its caller's rate.
func Throttle(limiter *access.Limiter, caller access.Caller) error {
	if ok, perSecond := limiter.Allow(caller); !ok {
		return Errorf(http.StatusTooManyRequests, "more than %d requests a second; slow down", perSecond)
	}
	return nil
}

// MaxBytes bounds the operation's request. Only those who may write, and the services, have cause to send much.
func (op Spec) MaxBytes() int {
	if op.Role >= access.Curator || strings.HasPrefix(op.Subject, InternalPrefix) {
		return MaxBodyBytes
	}
	return 1 << 20
}

// costly marks a request whose answer takes memory in proportion to all the data.
func costly(op Spec, request any) bool {
	write, ok := request.(interface{ previews() bool })
	return ok && write.previews() || op.Name == Export.Name || op.Name == RankAll.Name
}

func (w Write) previews() bool { return w.DryRun }
