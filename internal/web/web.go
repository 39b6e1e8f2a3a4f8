// Package web is the HTTP gateway. It keeps no state: every request becomes one to a service, over NATS.
package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/segmentio/encoding/json"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/bus"
)

// Config is what a gateway needs.
type Config struct {
	Bus      *bus.Bus
	Tokens   *access.Tokens
	Listener net.Listener
}

type gateway struct {
	Config
	mux *http.ServeMux
	api huma.API
}

func init() {
	huma.DefaultArrayNullable = false
	// The router's own refusals take the same shape as those of the services.
	huma.NewError = func(status int, message string, details ...error) huma.StatusError {
		if err := errors.Join(details...); err != nil {
			message += ": " + strings.ReplaceAll(err.Error(), "\n", "; ")
		}
		if status == http.StatusUnprocessableEntity {
			status = http.StatusBadRequest
		}
		return &api.Error{Status: status, Message: message}
	}
}

// Run serves until ctx ends, then lets the requests under way finish.
func Run(ctx context.Context, config Config) error {
	server := &http.Server{Handler: newGateway(config).mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(config.Listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func newGateway(config Config) *gateway {
	spec := huma.DefaultConfig("mirwatch", "1")
	spec.Info.Description = "Live miRNA–disease predictions. A score orders candidates; it is not a probability."
	spec.DocsPath, spec.SchemasPath, spec.CreateHooks = "", "", nil // the docs page would load scripts from a CDN
	spec.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	format := huma.Format{Unmarshal: json.Unmarshal, Marshal: func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }}
	spec.Formats = map[string]huma.Format{"application/json": format, "json": format}

	g := &gateway{Config: config, mux: http.NewServeMux()}
	g.api = humago.New(g.mux, spec)
	g.addHealth()
	g.addTokens()
	g.addCuration()
	g.addRankings()
	g.addSubscriptions()
	return g
}
