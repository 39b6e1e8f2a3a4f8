package bus

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/segmentio/encoding/json"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"mirwatch/internal/event"
)

// Reads use direct gets, not consumers: they leave no state on the server, so a node's death costs one retry.
const (
	pageMessages = 1000
	pageBytes    = 4 << 20
)

// errStale means that a replica answered before it had caught up.
var errStale = errors.New("the replica that answered is behind")

// ErrEnough, from a visitor, ends a read without an error.
var ErrEnough = errors.New("enough")

func unlessEnough(err error) error {
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

// Last returns the newest message that matches a subject, from the stream's leader. Its Sequence is 0 if there is none.
func (s Stream) Last(ctx context.Context, subject string) (Message, error) {
	return s.get(ctx, map[string]any{"last_by_subj": subject})
}

// At returns the message at a sequence, from the stream's leader. Its Sequence is 0 if there is none.
func (s Stream) At(ctx context.Context, sequence uint64) (Message, error) {
	return s.get(ctx, map[string]any{"seq": sequence})
}

// get asks the leader itself, because the client library prefers direct gets, which any replica may answer.
func (s Stream) get(ctx context.Context, query map[string]any) (found Message, err error) {
	request, err := json.Marshal(query)
	if err != nil {
		return found, err
	}
	err = Retry(ctx, func(ctx context.Context) error {
		reply, err := s.bus.Conn.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+s.Name, request)
		if err != nil {
			return err
		}
		var answer struct {
			Error   *jetstream.APIError `json:"error"`
			Message struct {
				Subject  string `json:"subject"`
				Sequence uint64 `json:"seq"`
				Data     []byte `json:"data"`
			} `json:"message"`
		}
		if err := json.Unmarshal(reply.Data, &answer); err != nil {
			return err
		}
		if e := answer.Error; e != nil && e.ErrorCode != jetstream.JSErrCodeMessageNotFound && e.ErrorCode != jetstream.JSErrCodeStreamNotFound {
			return e
		}
		found = Message{Sequence: answer.Message.Sequence, Subject: answer.Message.Subject, Data: answer.Message.Data}
		return nil
	})
	return found, err
}

// LastEvent decodes the newest message on a subject. It returns the zero value and sequence 0 if there is none.
func LastEvent[T event.Payload](ctx context.Context, s Stream, subject string) (data T, sequence uint64, err error) {
	m, err := s.Last(ctx, subject)
	if err != nil || m.Sequence == 0 {
		return data, 0, err
	}
	e, err := event.Decode[T](m.Data)
	return e.Data, m.Sequence, err
}

// Page returns up to limit messages after a sequence that match the filter. It may return fewer than exist.
func (s Stream) Page(ctx context.Context, filter string, after uint64, limit int) (page []Message, err error) {
	err = Retry(ctx, func(ctx context.Context) error {
		messages, err := jetstreamext.GetBatch(ctx, s.bus.JS, s.Name, limit,
			jetstreamext.GetBatchSeq(after+1), jetstreamext.GetBatchSubject(filter), jetstreamext.GetBatchMaxBytes(pageBytes))
		if err == nil {
			page, err = collect(messages)
		}
		return err
	})
	return page, err
}

func collect(messages func(func(*jetstream.RawStreamMsg, error) bool)) ([]Message, error) {
	var all []Message
	for m, err := range messages {
		if errors.Is(err, jetstreamext.ErrNoMessages) {
			break
		} else if err != nil {
			return nil, err
		}
		if n := len(all); n > 0 && m.Header.Get(jetstream.LastSequenceHeader) != strconv.FormatUint(all[n-1].Sequence, 10) {
			return nil, errStale // part of the answer was lost in a reconnection
		}
		all = append(all, Message{m.Sequence, m.Subject, m.Header, m.Data})
	}
	return all, nil
}

// Read visits every message after a sequence that matches the filter, at least up to the newest stored before the call.
func (s Stream) Read(ctx context.Context, filter string, after uint64, visit func(Message) error) error {
	for {
		last, err := s.Last(ctx, filter)
		if err != nil {
			return err
		}
		for after < last.Sequence {
			page, err := s.Page(ctx, filter, after, pageMessages)
			if err != nil {
				return err
			}
			if len(page) == 0 { // a replica is behind, or the last message has been purged since
				break
			}
			for _, m := range page {
				if err := visit(m); err != nil {
					return unlessEnough(err)
				}
				after = m.Sequence
			}
		}
		if after >= last.Sequence {
			return nil
		}
		if !Sleep(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// Snapshot returns the newest message up to the given one on each subject that matches the filter, in stream order.
func (s Stream) Snapshot(ctx context.Context, filter string, upTo Message) ([]Message, error) {
	state, err := s.state(ctx, filter)
	if err != nil {
		return nil, err
	}
	var snapshot []Message
	for subjects := range slices.Chunk(slices.Sorted(maps.Keys(state.Subjects)), pageMessages) {
		var found []Message
		wanted := slices.Contains(subjects, upTo.Subject)
		err := Retry(ctx, func(ctx context.Context) error {
			// Asking for upTo as well shows whether the replica that answers has come that far.
			messages, err := jetstreamext.GetLastMsgsFor(ctx, s.bus.JS, s.Name, append(subjects, upTo.Subject),
				jetstreamext.GetLastMsgsUpToSeq(upTo.Sequence))
			if err == nil {
				found, err = collect(messages)
			}
			if err == nil && (len(found) == 0 || found[len(found)-1].Sequence != upTo.Sequence) {
				return errStale
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("reading a snapshot of %s: %w", s.Name, err)
		}
		if !wanted {
			found = found[:len(found)-1]
		}
		snapshot = append(snapshot, found...)
	}
	slices.SortFunc(snapshot, func(a, b Message) int { return int(a.Sequence - b.Sequence) })
	return snapshot, nil
}
