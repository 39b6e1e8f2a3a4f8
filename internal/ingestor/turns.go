package ingestor

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"mirwatch/internal/api"
	"mirwatch/internal/bus"
	"mirwatch/internal/event"
)

const (
	turnSubject = api.InternalPrefix + "ingestor.turn"
	longestTurn = 10 * time.Second
)

// turns lets an ingestor that keeps losing ask the others to hold still. Without it, a stream of small submissions on one
// ingestor would starve a large import on another. It is a courtesy only: the expected sequence keeps the log right.
type turns struct {
	conn    *nats.Conn
	self    string
	claimed bool

	mu     sync.Mutex
	others map[string]time.Time // when each other ingestor's claim lapses
}

func watchTurns(conn *nats.Conn) (*turns, error) {
	t := &turns{conn: conn, self: event.NewID(), others: map[string]time.Time{}}
	_, err := conn.Subscribe(turnSubject, func(m *nats.Msg) {
		verb, who, _ := strings.Cut(string(m.Data), " ")
		t.mu.Lock()
		defer t.mu.Unlock()
		if delete(t.others, who); verb == "claim" && who != t.self {
			t.others[who] = time.Now().Add(longestTurn)
		}
	})
	return t, err
}

// await waits until no other ingestor claims a turn.
func (t *turns) await(ctx context.Context) { t.awaitThose(ctx, func(string) bool { return true }) }

// claim asks the others to wait. Of several that claim at once, the one with the lowest ID goes first.
func (t *turns) claim(ctx context.Context) {
	if !t.claimed {
		t.claimed = t.conn.Publish(turnSubject, []byte("claim "+t.self)) == nil
	}
	t.awaitThose(ctx, func(who string) bool { return who < t.self })
}

func (t *turns) release() {
	if t.claimed {
		t.claimed = false
		_ = t.conn.Publish(turnSubject, []byte("release "+t.self)) // if this is lost, the claim lapses
	}
}

func (t *turns) awaitThose(ctx context.Context, goesFirst func(who string) bool) {
	blocked := func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		for who, until := range t.others {
			if goesFirst(who) && time.Now().Before(until) {
				return true
			}
		}
		return false
	}
	for blocked() && bus.Sleep(ctx, time.Millisecond) {
	}
}
