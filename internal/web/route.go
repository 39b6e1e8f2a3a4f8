package web

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/table"
)

type tokenKey struct{}

var needsToken = []map[string][]string{{"token": {}}}

// client calls the services with the request's own token, so that they decide what its holder may do.
func (g *gateway) client(ctx context.Context) api.Client {
	token, _ := ctx.Value(tokenKey{}).(string)
	return api.Client{Conn: g.Bus.Conn, Token: token}
}

// operation describes a route, given as "METHOD /path". Its role is checked before any body is read.
func (g *gateway) operation(route string, spec api.Spec) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	op := huma.Operation{
		OperationID: spec.Name, Summary: spec.Summary, Method: method, Path: path,
		MaxBodyBytes: table.MaxFileBytes, BodyReadTimeout: uploadTimeout,
		// A mistyped dry_run must not turn a preview into a write.
		RejectUnknownQueryParameters: method != http.MethodGet,
	}
	if spec.Role < access.Curator {
		op.MaxBodyBytes, op.BodyReadTimeout = int64(spec.MaxBytes()), bodyTimeout
	}
	if spec.Role > access.Reader {
		op.Security = needsToken
		op.Description = "Needs the " + spec.Role.String() + " role."
	}
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		token := api.BearerToken(ctx.Header("Authorization"))
		if err := g.authorize(ctx.Context(), token, spec); err != nil {
			_, w := humago.Unwrap(ctx)
			refuse(w, err)
			return
		}
		next(huma.WithValue(ctx, tokenKey{}, token))
	}}
	if spec.Role >= access.Curator && method == http.MethodPost {
		op.Middlewares = append(op.Middlewares, g.limitUploads)
	}
	return op
}

func (g *gateway) authorize(ctx context.Context, token string, spec api.Spec) error {
	if spec.Role == access.Reader {
		return nil
	}
	caller, err := g.Tokens.Identify(ctx, token)
	if err != nil {
		return err
	}
	return api.Permit(caller, spec)
}

type response[T any] struct{ Body T }

// forward answers a route with an operation. build turns the route's parameters and body into its request.
func forward[Input, Request, Reply any](g *gateway, route huma.Operation, op api.Op[Request, Reply], build func(*Input) (Request, error)) {
	huma.Register(g.api, route, func(ctx context.Context, in *Input) (*response[Reply], error) {
		request, err := build(in)
		if err != nil {
			return nil, api.Invalid(err)
		}
		reply, err := op.Call(ctx, g.client(ctx), request)
		if err != nil {
			return nil, api.AsError(err)
		}
		return &response[Reply]{reply}, nil
	})
}

// plain is forward for a route whose path and query are the whole request.
func plain[Request, Reply any](g *gateway, route string, op api.Op[Request, Reply]) {
	forward(g, g.operation(route, op.Spec), op, func(request *Request) (Request, error) { return *request, nil })
}

// withJSON is forward for a route with a JSON body, which is read as the services read it, whatever its content type.
func withJSON[Body, Input, Request, Reply any](g *gateway, route string, op api.Op[Request, Reply], build func(*Input) (Request, error)) {
	operation := g.operation(route, op.Spec)
	forward(g, operation, op, build)
	item := g.api.OpenAPI().Paths[operation.Path]
	documented := map[string]*huma.Operation{http.MethodPost: item.Post, http.MethodPatch: item.Patch}[operation.Method]
	schema := g.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Body](), true, "")
	documented.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

// Format picks the form of a table.
type Format struct {
	Format string `query:"format" enum:"json,tsv,csv" default:"json"`
}

var tableTypes = map[string]string{"tsv": "text/tab-separated-values; charset=utf-8", "csv": "text/csv; charset=utf-8", "json": "application/json"}

// tabular answers a route with a table, in a form that is safe to open in a spreadsheet.
func tabular[Input, Request any, Reply interface {
	WriteTable(io.Writer, string) error
}](g *gateway, route string, op api.Op[Request, Reply], build func(*Input) (Request, string)) {
	operation := g.operation(route, op.Spec)
	operation.Responses = map[string]*huma.Response{"200": {Description: "One row for each item", Content: map[string]*huma.MediaType{
		"application/json": {}, "text/tab-separated-values": {}, "text/csv": {},
	}}}
	operation.Middlewares = append(operation.Middlewares, func(ctx huma.Context, next func(huma.Context)) { within(g.exports, ctx, next) })
	huma.Register(g.api, operation, func(ctx context.Context, in *Input) (*huma.StreamResponse, error) {
		request, format := build(in)
		reply, err := op.Call(ctx, g.client(ctx), request)
		if err != nil {
			return nil, api.AsError(err)
		}
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			ctx.SetHeader("Content-Type", tableTypes[format])
			_, w := humago.Unwrap(ctx)
			_ = reply.WriteTable(impatientWriter{w}, format) // fails only if the client has gone
		}}, nil
	})
}
