package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
	"github.com/segmentio/encoding/json"

	"mirwatch/internal/bus"
	"mirwatch/internal/event"
)

const (
	// failoverPatience is how long a call waits for a service that is not there: longer than a failover takes.
	failoverPatience = 12 * time.Second
	firstTimeout     = 2 * time.Second
	// maxCallTime bounds a call, and the work that a service does for it.
	maxCallTime = 2 * time.Minute
)

// Client calls the services on behalf of one token.
type Client struct {
	Conn  *nats.Conn
	Token string
}

// Call sends a request and waits for the reply. It tries again when a service is away or does not answer; a write
// gets an idempotency key, so that it counts once however often it is sent.
func (op Op[Request, Reply]) Call(ctx context.Context, c Client, request Request) (reply Reply, err error) {
	if write, ok := any(&request).(interface{ key() *string }); ok && *write.key() == "" {
		*write.key() = event.NewID()
	}
	payload, err := json.Marshal(&request)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxCallTime)
	defer cancel()
	start, timeout := time.Now(), firstTimeout+time.Duration(len(payload)>>20)*time.Second
	for {
		data, err := c.exchange(ctx, op.Subject, payload, timeout)
		switch {
		case err == nil:
			return reply, json.Unmarshal(data, &reply)
		case AsError(err).Status != http.StatusServiceUnavailable:
			return reply, err
		case errors.Is(err, context.DeadlineExceeded) && c.Conn.IsConnected():
			// Lost, or just slow. Quick work is asked for again at the same pace, which a failover then adds little to.
			if len(payload) > pieceBytes || op.Name == Preview.Name || costly(op.Spec, &request) {
				timeout *= 2
			}
		case time.Since(start) > failoverPatience:
			return reply, unavailable(op.Name, err)
		}
		if !bus.Sleep(ctx, 25*time.Millisecond) {
			return reply, unavailable(op.Name, err)
		}
	}
}

func unavailable(name string, err error) error {
	if errors.Is(err, nats.ErrNoResponders) {
		return Errorf(http.StatusServiceUnavailable, "no running service answers %q requests", name)
	}
	return Errorf(http.StatusServiceUnavailable, "%s: %v", name, err)
}

func (c Client) exchange(ctx context.Context, subject string, payload []byte, timeout time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request := nats.NewMsg(subject)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if err := pack(c.Conn, request, payload, timeout); err != nil {
		return nil, err
	}
	reply, err := c.Conn.RequestMsgWithContext(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Header.Get(micro.ErrorCodeHeader) == "" {
		return unpack(ctx, c.Conn, reply.Header, reply.Data, MaxBodyBytes)
	}
	failure := new(Error)
	if err := json.Unmarshal(reply.Data, failure); err != nil {
		return nil, fmt.Errorf("unreadable reply on %s: %w", subject, err)
	}
	return nil, failure
}

// AwaitCaughtUp waits until every served model and the notifier have finished all that has been acknowledged.
func (c Client) AwaitCaughtUp(ctx context.Context) (Status, error) {
	for {
		status, err := GetStatus.Call(ctx, c, struct{}{})
		if err != nil || status.CaughtUp {
			return status, err
		}
		if !bus.Sleep(ctx, 5*time.Millisecond) {
			return status, ctx.Err()
		}
	}
}
