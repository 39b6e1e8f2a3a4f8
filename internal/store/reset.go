package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"mirwatch/internal/api"
	"mirwatch/internal/bus"
)

var streamName = regexp.MustCompile(`^(KV_)?MIRWATCH_[\w-]+$`)

// CheckName refuses a stream that is not mirwatch's.
func CheckName(stream string) error {
	if !streamName.MatchString(stream) {
		return fmt.Errorf("%.80q is not the name of a stream of mirwatch's, such as %snsim", stream, RankingsPrefix)
	}
	return nil
}

// CheckReset refuses to give up the log and, unless the loss is accepted, any stream that cannot be rebuilt from it.
func CheckReset(streams []string, acceptLoss bool) error {
	for _, stream := range streams {
		switch err := CheckName(stream); {
		case err != nil:
			return err
		case stream == LogStream:
			return errors.New("the curation log cannot be reset; restore a backup with `mirwatch restore`")
		case !derived(stream) && !acceptLoss:
			return fmt.Errorf("%s cannot be rebuilt; add --accept-loss to lose %s", stream, contents(stream))
		}
	}
	return nil
}

// SetAside moves streams' files out of the store, if all else in it is sound, and returns where they went.
func (d Dir) SetAside(streams []string) (aside string, err error) {
	if len(streams) == 0 {
		return "", nil
	}
	if err := d.Inspect(streams...); err != nil {
		return "", err
	}
	for _, stream := range streams {
		if from := filepath.Join(d.streams(), stream); exists(from) {
			if aside == "" {
				if aside, err = os.MkdirTemp(string(d), "reset-"); err != nil {
					return "", err
				}
			}
			if err := os.Rename(from, filepath.Join(aside, stream)); err != nil {
				return aside, err
			}
		}
	}
	return aside, nil
}

// Reset deletes streams and takes them off the manifest, so that the services start them afresh.
// It returns those that were neither there nor on the manifest.
func Reset(ctx context.Context, b *bus.Bus, streams []string) (unknown []string, err error) {
	for _, service := range []string{"ingestor", "scorer", api.NotifierService} {
		if api.Answers(b.Conn, service) {
			return nil, fmt.Errorf("the %s is running; stop all services first", service)
		}
	}
	m, err := ReadManifest(ctx, b)
	if slices.Contains(streams, ManifestStream) && (err == nil || errors.Is(err, bus.ErrDamaged)) {
		m.revision = 0
	} else if err != nil {
		return nil, err
	}
	if m.Restoring {
		return nil, ErrRestoring
	}
	for _, stream := range streams {
		_, listed := m.Reached[stream]
		delete(m.Reached, stream)
		if existed, err := Delete(ctx, b, stream); err != nil {
			return nil, err
		} else if !existed && !listed && stream != ManifestStream {
			unknown = append(unknown, stream)
		}
	}
	return unknown, m.Write(ctx, b)
}

// Delete removes a stream, if it exists.
func Delete(ctx context.Context, b *bus.Bus, stream string) (existed bool, err error) {
	err = bus.Retry(ctx, func(ctx context.Context) error { return b.JS.DeleteStream(ctx, stream) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	}
	return true, err
}
