package bus

import (
	"context"
	"log/slog"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	liveBuffer = 8192
	// pollInterval bounds the delay when the newest live message is lost, so that no later one reveals the gap.
	pollInterval = 500 * time.Millisecond
)

// Follow visits every message after a sequence, in order and once, until ctx ends or visit fails. It takes messages as
// the stream republishes them, and reads from the stream whatever that leaves out.
func (s Stream) Follow(ctx context.Context, after uint64, visit func(Message) error) error {
	live := make(chan *nats.Msg, liveBuffer)
	for _, subject := range s.subjects {
		subscription, err := s.bus.Conn.ChanSubscribe(subject, live)
		if err != nil {
			return err
		}
		defer subscription.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()

	for behind := true; ctx.Err() == nil; {
		var next []Message
		if behind {
			var err error
			if next, err = s.Page(ctx, ">", after, pageMessages); err != nil && ctx.Err() == nil {
				slog.Warn("cannot read the stream; trying again", "stream", s.Name, "error", err)
			}
			behind = len(next) > 0
		} else {
			select {
			case <-ctx.Done():
			case <-poll.C:
				behind = len(live) == 0
			case m := <-live:
				sequence, _ := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
				if behind = sequence > after+1; sequence == after+1 {
					next = []Message{{sequence, m.Subject, m.Header, m.Data}}
				}
			}
		}
		for _, m := range next {
			if err := visit(m); err != nil {
				return unlessEnough(err)
			}
			after = m.Sequence
		}
	}
	return ctx.Err()
}
