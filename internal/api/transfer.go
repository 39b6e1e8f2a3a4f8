package api

import (
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"

	"mirwatch/internal/event"
)

// A body too large for one message stays with its sender, and the receiver fetches it in pieces from an unguessable
// subject. Nothing is stored, so an upload that is cut off leaves nothing behind.
const (
	// TransferPrefix starts the subjects on which large bodies are offered. The sender's inbox prefix follows.
	TransferPrefix = "mirwatch.transfer."
	transferHeader = "Mirwatch-Transfer"
	lengthHeader   = "Mirwatch-Length"
	pieceBytes     = 900 << 10
	// MaxBodyBytes bounds a request or a reply.
	MaxBodyBytes = 1 << 30
)

// onOffer bounds the bytes that this process keeps for receivers, who may never come for them.
var onOffer = semaphore.NewWeighted(MaxBodyBytes)

var transferSubject = regexp.MustCompile(`^` + regexp.QuoteMeta(TransferPrefix) + `[\w-]+\.[\w-]+$`)

// pack puts a body into a message, or offers it for as long as given.
func pack(conn *nats.Conn, m *nats.Msg, body []byte, offerFor time.Duration) error {
	if len(body) <= pieceBytes {
		m.Data = body
		return nil
	}
	size := int64(len(body))
	if size > MaxBodyBytes {
		return Errorf(http.StatusRequestEntityTooLarge, "a body holds at most %d bytes", MaxBodyBytes)
	} else if !onOffer.TryAcquire(size) {
		return Errorf(http.StatusServiceUnavailable, "too many large bodies wait to be fetched; try again")
	}
	release := sync.OnceFunc(func() { onOffer.Release(size) })
	subject := TransferPrefix + privateInbox(conn)
	offer, err := conn.Subscribe(subject, func(request *nats.Msg) {
		from, err := strconv.Atoi(string(request.Data))
		if err != nil || from < 0 || from >= len(body) || !isInbox(request.Reply) {
			return
		}
		to := min(from+pieceBytes, len(body))
		_ = request.Respond(body[from:to]) // if this fails, the receiver times out and says so
		if to == len(body) {
			_ = request.Sub.Unsubscribe()
			body = nil // the timer below keeps the subscription alive
			release()
		}
	})
	if err != nil {
		release()
		return err
	}
	time.AfterFunc(offerFor, func() { _ = offer.Unsubscribe(); release() })
	m.Header.Set(transferHeader, subject)
	m.Header.Set(lengthHeader, strconv.Itoa(len(body)))
	return nil
}

// unpack returns a message's body, and fetches it if it is on offer.
func unpack(ctx context.Context, conn *nats.Conn, header nats.Header, data []byte, maxBytes int) ([]byte, error) {
	subject := header.Get(transferHeader)
	if subject == "" {
		return data, nil
	}
	length, err := strconv.Atoi(header.Get(lengthHeader))
	if err != nil || length < 0 || !transferSubject.MatchString(subject) {
		return nil, Errorf(http.StatusBadRequest, "a body must be offered on %sINBOX.ID, with its length", TransferPrefix)
	} else if length > maxBytes {
		return nil, Errorf(http.StatusRequestEntityTooLarge, "this request holds at most %d bytes", maxBytes)
	}
	pieces, err := conn.SubscribeSync(privateInbox(conn))
	if err != nil {
		return nil, err
	}
	defer pieces.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	body := make([]byte, 0, min(length, 64<<20))
	for len(body) < length {
		if err := conn.PublishRequest(subject, pieces.Subject, strconv.AppendInt(nil, int64(len(body)), 10)); err != nil {
			return nil, err
		}
		attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
		piece, err := pieces.NextMsgWithContext(attempt)
		cancel()
		if err != nil {
			return nil, err
		}
		if len(piece.Data) == 0 {
			return nil, Errorf(http.StatusBadRequest, "the offered body is shorter than its stated length")
		}
		body = append(body, piece.Data...)
	}
	return body, nil
}

// privateInbox is a subject that tells the other side nothing about where this connection's other replies arrive.
func privateInbox(conn *nats.Conn) string {
	prefix, _, _ := strings.Cut(conn.NewInbox(), ".")
	return prefix + "." + event.NewID()
}

// isInbox keeps a caller from having a reply published, with a service's rights, on a subject of the caller's choice.
func isInbox(subject string) bool { return strings.HasPrefix(subject, "_INBOX") }
