package notifier

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"mirwatch/internal/bus"
	"mirwatch/internal/event"
)

const (
	marksPerPart = 2000 // a mark holds one disease ID and one miRNA name, so this stays under 1 MiB
	recordCost   = 20   // in marks
)

// A checkpoint is written once replaying the progress since the last would cost more than reading a new one, and more
// than this.
var minCheckpointGap = 100_000

// journalSize is the work that a restart would have, counted in marks.
type journalSize struct{ checkpoint, since int }

func (j *journalSize) add(p event.Progress) {
	if p.Checkpoint && p.Part == 1 {
		*j = journalSize{}
	}
	if p.Checkpoint {
		j.checkpoint += len(p.Marks)
	} else {
		j.since += len(p.Marks) + recordCost
	}
}

// commit appends a batch, closed by the changed marks and the cursors. The caller holds mu.
func (n *notifier) commit(ctx context.Context, batch bus.Batch, marks []event.Mark) error {
	if err := n.append(ctx, batch, marks, false); err != nil {
		return err
	}
	if n.journal.since < max(minCheckpointGap, n.journal.checkpoint) {
		return nil
	}
	start := n.sequence + 1
	if err := n.append(ctx, bus.Batch{Time: time.Now()}, n.book.Marks(), true); err != nil {
		return err
	}
	n.purge(ctx, event.NotifierPrefix+"progress.*", start)
	return nil
}

func (n *notifier) append(ctx context.Context, batch bus.Batch, marks []event.Mark, checkpoint bool) error {
	if n.broken != nil {
		return n.broken
	}
	parts := slices.Collect(slices.Chunk(marks, marksPerPart))
	if len(parts) == 0 {
		parts = append(parts, nil)
	}
	progress := event.Progress{Transaction: event.NewID(), Parts: len(parts), Checkpoint: checkpoint}
	for i, part := range parts {
		if progress.Part, progress.Marks = i+1, part; progress.Part == progress.Parts {
			progress.Cursors, progress.Subscriptions = n.cursors, n.book.Len()
		}
		bus.Add(&batch, progress)
		n.journal.add(progress)
	}
	if n.sequence, n.broken = n.stream.Append(ctx, n.sequence, batch); n.broken != nil {
		n.resign(n.broken)
	}
	return n.broken
}

// purge drops messages that later ones have replaced. If it fails they only take up room.
func (n *notifier) purge(ctx context.Context, filter string, before uint64) {
	if err := n.stream.Purge(ctx, filter, before); err != nil && ctx.Err() == nil {
		slog.Warn("cannot drop replaced messages", "subject", filter, "error", err)
	}
}

// recover reads the notifier's state back, and finishes a revision whose alerts were only partly written.
func (n *notifier) recover(ctx context.Context) error {
	state, err := n.stream.State(ctx)
	if err != nil {
		return err
	}
	n.sequence = state.LastSeq
	committed, subscriptions, err := n.readProgress(ctx)
	if err != nil {
		return err
	}
	var unfinished string // the model whose revision was cut short
	err = n.stream.Read(ctx, event.SubscriptionPrefix+"*", 0, each(func(sequence uint64, s event.Subscription) {
		if sequence < committed {
			n.book.Put(s)
		} else { // it followed a merge, which must be decided again from the subscription as it was
			unfinished = s.Model
		}
	}))
	if err != nil {
		return err
	}
	if now, err := n.stream.State(ctx); err != nil || now.LastSeq != n.sequence {
		return errors.Join(err, bus.ErrConflict) // an earlier leader is still writing
	}
	if n.book.Len() < subscriptions {
		return bus.Damaged("there should be %d subscriptions, but only %d are stored", subscriptions, n.book.Len())
	}

	written := map[string]bool{}
	err = n.stream.Read(ctx, event.AlertPrefix+"*", committed, each(func(_ uint64, a event.Alert) { unfinished, written[a.ID] = a.Model, true }))
	if err != nil || unfinished == "" {
		return err
	}
	// This comes before any other write, so the book is as it was and decides the same alerts again.
	return n.follow(ctx, unfinished, func(c completed) error { return cmp.Or(n.announce(ctx, c, written), bus.ErrEnough) })
}

// readProgress restores the marks and cursors, and returns the last commit's sequence and count of subscriptions.
func (n *notifier) readProgress(ctx context.Context) (committed uint64, subscriptions int, err error) {
	var parts []event.Progress
	var marks []event.Mark
	err = n.stream.Read(ctx, event.NotifierPrefix+"progress.*", 0, each(func(sequence uint64, p event.Progress) {
		if p.Part == 1 {
			parts = nil
		}
		if parts = append(parts, p); len(parts) != p.Parts || parts[0].Transaction != p.Transaction {
			return
		}
		if p.Checkpoint {
			marks = nil
		}
		for _, part := range parts {
			marks = append(marks, part.Marks...)
			n.journal.add(part)
		}
		committed, subscriptions = sequence, p.Subscriptions
		maps.Copy(n.cursors, p.Cursors)
	}))
	for _, mark := range marks {
		n.book.SetMark(mark)
	}
	return committed, subscriptions, err
}

// each decodes messages for a visitor. One of another kind is not the notifier's, and stops nothing.
func each[T event.Payload](visit func(sequence uint64, payload T)) func(bus.Message) error {
	return func(m bus.Message) error {
		if e, err := event.Decode[T](m.Data); err != nil {
			slog.Warn("skipping a message that no notifier wrote", "subject", m.Subject, "error", err)
		} else {
			visit(m.Sequence, e.Data)
		}
		return nil
	}
}
