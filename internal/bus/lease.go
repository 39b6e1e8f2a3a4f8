package bus

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"mirwatch/internal/event"
)

const (
	leaseTTL   = 3 * time.Second
	leaseRenew = leaseTTL / 5
	leaseRetry = 200 * time.Millisecond
)

var errLeaseLost = errors.New("the lease was lost")

// Lead runs work whenever this process holds the named lease, until ctx ends or work finds damaged data. Any other
// failure gives the lease up and starts over, so work must begin by reading its state from the streams. The lease only
// picks who tries: what keeps a former leader from writing is the expected sequence of each append.
func (b *Bus) Lead(ctx context.Context, name string, work func(context.Context) error) error {
	holder := []byte(event.NewID())
	for {
		err := b.leadOnce(ctx, name, holder, work)
		if errors.Is(err, ErrDamaged) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("stepping down", "role", name, "error", err)
		}
		if !Sleep(ctx, leaseRetry) {
			return nil
		}
	}
}

func (b *Bus) leadOnce(ctx context.Context, name string, holder []byte, work func(context.Context) error) error {
	// In memory, so that a restarted embedded server starts with no lease to wait for.
	leases, err := b.Bucket(ctx, jetstream.KeyValueConfig{Bucket: "MIRWATCH_LEASES", TTL: leaseTTL, Storage: jetstream.MemoryStorage})
	if err != nil {
		return err
	}
	revision, err := acquire(ctx, leases, name, holder)
	if err != nil {
		return err
	}
	slog.Debug("leading", "role", name)

	leading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	result := make(chan error, 1)
	go func() { result <- work(leading) }()
	renew := time.NewTicker(leaseRenew)
	defer renew.Stop()
	for renewed := time.Now(); ; {
		select {
		case err := <-result:
			// Best effort: a lease that is not given up expires.
			_ = leases.Delete(context.WithoutCancel(ctx), name, jetstream.LastRevision(revision))
			return errors.Join(err, context.Cause(leading))
		case <-renew.C:
			next, err := extend(ctx, leases, name, holder, revision)
			if err == nil {
				revision, renewed = next, time.Now()
			} else if errors.Is(err, errLeaseLost) || time.Since(renewed) > 2*leaseTTL {
				stop(errLeaseLost)
			}
		}
	}
}

// acquire waits until the lease is free and takes it.
func acquire(ctx context.Context, leases jetstream.KeyValue, name string, holder []byte) (uint64, error) {
	for {
		revision, err := leases.Create(ctx, name, holder)
		if !errors.Is(classify(err), ErrConflict) && !errors.Is(err, jetstream.ErrKeyExists) {
			return revision, err
		}
		if !Sleep(ctx, leaseRetry) {
			return 0, ctx.Err()
		}
	}
}

// extend renews the lease. It is lost only once someone else holds it: it may have expired unclaimed, or an earlier
// renewal may have been stored without an answer.
func extend(ctx context.Context, leases jetstream.KeyValue, name string, holder []byte, revision uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTTL/2)
	defer cancel()
	next, err := leases.Update(ctx, name, holder, revision)
	if !errors.Is(classify(err), ErrConflict) {
		return next, err
	}
	entry, err := leases.Get(ctx, name)
	switch {
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return leases.Create(ctx, name, holder)
	case err != nil:
		return 0, err
	case !bytes.Equal(entry.Value(), holder):
		return 0, errLeaseLost
	}
	return leases.Update(ctx, name, holder, entry.Revision())
}
