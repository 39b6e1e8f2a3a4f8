package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"mirwatch/internal/event"
)

const (
	maxBatchMessages = 1000 // the server's limit
	maxBatchBytes    = 16 << 20
)

// ErrConflict means that someone else wrote to the stream first.
var ErrConflict = errors.New("another writer appended first")

// Message is one message of a stream.
type Message struct {
	Sequence uint64 // zero until stored
	Subject  string
	Header   nats.Header
	Data     []byte
}

// Batch collects events to append. It keeps the first encoding error, so that callers check once.
type Batch struct {
	Time     time.Time
	Messages []Message
	Err      error
}

// Add encodes an event at the end of the batch.
func Add[T event.Payload](b *Batch, payload T) {
	data, err := event.Encode(payload, b.Time)
	if err != nil && b.Err == nil {
		b.Err = fmt.Errorf("encoding %s: %w", payload.Subject(), err)
	}
	b.Messages = append(b.Messages, Message{Subject: payload.Subject(), Data: data})
}

// Append stores a batch right after the given sequence, and returns the last sequence it used. A large batch takes
// several atomic writes, so its last message must be the one that commits it. After any error but ErrConflict the
// outcome is unknown: the caller reads the stream again before it writes more.
func (s Stream) Append(ctx context.Context, after uint64, batch Batch) (uint64, error) {
	if batch.Err != nil {
		return 0, batch.Err
	}
	for rest := batch.Messages; len(rest) > 0; {
		var messages []*nats.Msg
		size := 0
		for _, m := range rest[:min(len(rest), maxBatchMessages)] {
			messages = append(messages, &nats.Msg{Subject: writeSubject(m.Subject), Header: m.Header, Data: m.Data})
			if size += len(m.Data); size >= maxBatchBytes {
				break
			}
		}
		var err error
		if after, err = s.write(ctx, after, messages, size); err != nil {
			return 0, fmt.Errorf("appending to %s: %w", s.Name, err)
		}
		rest = rest[len(messages):]
	}
	return after, nil
}

func (s Stream) write(ctx context.Context, after uint64, messages []*nats.Msg, size int) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(size>>20)*time.Second)
	defer cancel()
	first := messages[0]
	if first.Header == nil {
		first.Header = nats.Header{}
	}
	first.Header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(after, 10))

	if len(messages) == 1 { // the server stages a batch in a store of its own, which costs several syncs
		ack, err := s.bus.JS.PublishMsg(ctx, first, jetstream.WithRetryAttempts(0))
		if err != nil {
			return 0, classify(err)
		}
		return ack.Sequence, nil
	}
	ack, err := jetstreamext.PublishMsgBatch(ctx, s.bus.JS, messages, jetstreamext.BatchFlowControl{AckTimeout: requestTimeout})
	if err != nil {
		return 0, classify(err)
	}
	return ack.Sequence, nil
}

func classify(err error) error {
	const wrongLastSequence, wrongLastSequenceInFlight = 10071, 10164
	if api, ok := errors.AsType[*jetstream.APIError](err); ok &&
		(api.ErrorCode == wrongLastSequence || api.ErrorCode == wrongLastSequenceInFlight) {
		return ErrConflict
	}
	return err
}
