package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// maxStore is set outright because the server's automatic limit shrinks with the free space at each start.
const maxStore = 1 << 50

// Embedded is a NATS server inside this process.
type Embedded struct{ *server.Server }

// Embed starts a server that syncs every write to dir and admits the connections that auth accepts.
// The caller must hold a lock on dir: the server takes none.
func Embed(dir, listen string, auth server.Authentication) (*Embedded, error) {
	host, portText, err := net.SplitHostPort(listen)
	if err != nil {
		return nil, fmt.Errorf("NATS listen address: %w", err)
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, fmt.Errorf("NATS listen address %q: the port is not a number", listen)
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	s, err := server.NewServer(&server.Options{
		ServerName: "mirwatch", Host: host, Port: port, NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: true, JetStreamMaxStore: maxStore,
		CustomClientAuthentication: auth,
	})
	if err != nil {
		return nil, err
	}
	logger := serverLogger{fatal: make(chan error, 1)}
	s.SetLogger(logger, false, false)
	s.Start()
	select {
	case err = <-logger.fatal:
	default:
		if !s.ReadyForConnections(10 * time.Second) {
			err = errors.New("not ready after 10 seconds")
		}
	}
	embedded := &Embedded{s}
	if err != nil {
		embedded.Close()
		return nil, fmt.Errorf("starting the embedded NATS server: %w", err)
	}
	return embedded, nil
}

// Close stops the server and waits until its store is closed.
func (e *Embedded) Close() {
	e.Shutdown()
	e.WaitForShutdown()
}

// serverLogger passes the server's warnings on, and keeps a fatal error from exiting the process.
type serverLogger struct{ fatal chan error }

func (serverLogger) Noticef(string, ...any) {}
func (serverLogger) Debugf(string, ...any)  {}
func (serverLogger) Tracef(string, ...any)  {}
func (serverLogger) Warnf(format string, args ...any) {
	slog.Warn(fmt.Sprintf(format, args...), "from", "nats-server")
}

func (serverLogger) Errorf(format string, args ...any) {
	slog.Error(fmt.Sprintf(format, args...), "from", "nats-server")
}

func (l serverLogger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
		l.Errorf(format, args...)
	}
}
