package web

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"mirwatch/internal/api"
)

// Me is the holder of a token.
type Me struct {
	Name string `json:"name"`
	Role string `json:"role" enum:"reader,subscriber,curator,administrator"`
}

func (g *gateway) addTokens() {
	me := g.operation("GET /v1/me", api.Spec{Name: "me", Summary: "Show whose token this is"})
	me.Security = []map[string][]string{{"token": {}}}
	huma.Register(g.api, me, func(ctx context.Context, _ *struct{}) (*response[Me], error) {
		caller, err := g.Tokens.Identify(ctx, g.client(ctx).Token)
		if err != nil {
			return nil, api.AsError(err)
		}
		return &response[Me]{Me{caller.Name, caller.Role.String()}}, nil
	})
}
