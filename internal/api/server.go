package api

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
	"github.com/segmentio/encoding/json"

	"mirwatch/internal/access"
)

// maxInFlight bounds the requests that one server works on; past it, callers are told to come back.
const maxInFlight = 1024

// Server answers operations on one connection.
type Server struct {
	ctx     context.Context
	cancel  context.CancelFunc
	conn    *nats.Conn
	tokens  *access.Tokens
	service micro.Service
	slots   chan struct{}
	uploads Slots
	exports Slots
	limiter *access.Limiter
	working sync.RWMutex // read-locked by each request, so that Stop can wait for them
	err     error
}

// NewServer starts a NATS service with no operations yet.
func NewServer(ctx context.Context, conn *nats.Conn, tokens *access.Tokens, name string) (*Server, error) {
	service, err := micro.AddService(conn, micro.Config{Name: "mirwatch-" + name, Version: "1.0.0"})
	if err != nil {
		return nil, err
	}
	s := &Server{
		conn: conn, tokens: tokens, service: service, slots: make(chan struct{}, maxInFlight), limiter: access.NewLimiter(0),
		uploads: NewSlots("uploads", maxCallTime),
		exports: NewSlots("exports or previews", firstTimeout/2), // refused before its caller sends it again
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s, nil
}

// NotifierService names the service of the notifier that leads.
const NotifierService = "notifier"

// ModelService names the service of the scorer that leads a model.
func ModelService(model string) string { return "model-" + model }

// Answers reports whether a service is up right now.
func Answers(conn *nats.Conn, service string) bool {
	_, err := conn.Request(micro.APIPrefix+".PING.mirwatch-"+service, nil, time.Second)
	return err == nil
}

// Handle answers an operation. Requests run side by side. Ready reports any failure to register.
func Handle[Request, Reply any](s *Server, op Op[Request, Reply], handle func(context.Context, access.Caller, Request) (Reply, error)) {
	answer := func(ctx context.Context, header nats.Header, data []byte) (any, error) {
		caller, err := s.authorize(ctx, op.Spec, header)
		if err != nil {
			return nil, err
		}
		if header.Get(transferHeader) != "" {
			if err := s.uploads.Take(ctx); err != nil {
				return nil, err
			}
			defer s.uploads.Release()
			if data, err = unpack(ctx, s.conn, header, data, op.MaxBytes()); err != nil {
				return nil, err
			}
		}
		var request Request
		if err := Decode(data, &request); err != nil {
			return nil, err
		}
		if costly(op.Spec, &request) {
			if err := s.exports.Take(ctx); err != nil {
				return nil, err
			}
			defer s.exports.Release()
		}
		if op.Subject == Subscribe.Subject && caller.Role < access.Administrator {
			defer access.AwaitGrant(s.conn)
		}
		return handle(ctx, caller, request)
	}
	s.err = errors.Join(s.err, s.service.AddEndpoint(op.Name, micro.HandlerFunc(func(r micro.Request) {
		s.start(r.Reply(), func(ctx context.Context) (any, error) { return answer(ctx, nats.Header(r.Headers()), r.Data()) })
	}), micro.WithEndpointSubject(op.Subject)))
}

// Decode reads a request strictly, because a mistyped field such as "dryrun" must not pass for an absent one.
func Decode(data []byte, request any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	decoder := stdjson.NewDecoder(bytes.NewReader(data)) // unlike the faster decoder, it bounds nesting
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows the first value")
	}
	if err != nil {
		return Errorf(http.StatusBadRequest, "the request is not the JSON that this operation takes: %.300s", err)
	}
	return nil
}

// Ready returns once the NATS server routes requests here.
func (s *Server) Ready() error { return cmp.Or(s.err, s.conn.FlushTimeout(5*time.Second)) }

// Stop takes no more requests, and waits for those under way.
func (s *Server) Stop() {
	_ = s.service.Stop() // fails only on a closed connection
	s.cancel()
	s.working.Lock()
	defer s.working.Unlock()
}

func (s *Server) authorize(ctx context.Context, op Spec, header nats.Header) (access.Caller, error) {
	if op.Role == access.Reader {
		return access.Caller{}, nil
	}
	caller, err := s.tokens.Identify(ctx, BearerToken(header.Get("Authorization")))
	if err != nil {
		return caller, err
	}
	return caller, cmp.Or(Permit(caller, op), Throttle(s.limiter, caller))
}

// Permit checks that a caller's role allows an operation.
func Permit(caller access.Caller, op Spec) error {
	if caller.Role < op.Role {
		return Errorf(http.StatusForbidden, "%s needs the %s role; this token has the %s role", op.Name, op.Role, caller.Role)
	}
	return nil
}

// BearerToken returns the token in an Authorization header.
func BearerToken(header string) string {
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (s *Server) start(replyTo string, answer func(context.Context) (any, error)) {
	select {
	case s.slots <- struct{}{}:
	default:
		s.reply(replyTo, nil, Errorf(http.StatusServiceUnavailable, "more than %d requests are under way; try again", maxInFlight))
		return
	}
	go func() {
		s.working.RLock()
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("a request failed", "panic", cause, "stack", string(debug.Stack()))
				s.reply(replyTo, nil, fmt.Errorf("internal error: %v", cause))
			}
			s.working.RUnlock()
			<-s.slots
		}()
		ctx, cancel := context.WithTimeout(s.ctx, maxCallTime)
		defer cancel()
		result, err := answer(ctx)
		if err != nil && s.ctx.Err() != nil {
			err = Errorf(http.StatusServiceUnavailable, "the service is stopping; try again")
		}
		s.reply(replyTo, result, err)
	}()
}

func (s *Server) reply(to string, result any, err error) {
	if !isInbox(to) {
		return
	}
	m := nats.NewMsg(to)
	if err == nil {
		var body []byte
		if body, err = json.Marshal(result); err == nil {
			err = pack(s.conn, m, body, 30*time.Second)
		}
	}
	if err != nil {
		failure := AsError(err)
		m.Header.Set(micro.ErrorCodeHeader, strconv.Itoa(failure.Status))
		m.Header.Set(micro.ErrorHeader, http.StatusText(failure.Status))
		m.Data, _ = json.Marshal(failure) // strings and a number always encode
	}
	if err := s.conn.PublishMsg(m); err != nil && s.ctx.Err() == nil {
		slog.Warn("cannot reply to a request", "error", err)
	}
}
