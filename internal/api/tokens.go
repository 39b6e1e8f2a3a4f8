package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"mirwatch/internal/access"
)

// The operations on named tokens.
var (
	CreateToken = define[TokenRequest, NewToken]("create-token", access.Administrator, "Make a token; its secret is shown only now")
	ListTokens  = define[struct{}, TokenList]("tokens", access.Administrator, "List the tokens, revoked ones too")
	RevokeToken = define[TokenRef, RevokedToken]("revoke-token", access.Administrator, "End a token at once, and pause its subscriptions")
)

// TokenRequest makes a token.
type TokenRequest struct {
	Key     string      `json:"idempotency_key,omitempty" doc:"A request sent again with the same key gets a new secret, and the one that was lost ends"`
	Name    string      `json:"name" maxLength:"64" doc:"Shown as the curator of its records and the owner of its subscriptions"`
	Role    access.Role `json:"role" enum:"reader,subscriber,curator,administrator"`
	Replace bool        `json:"replace,omitempty" doc:"End any token of this name, and inherit its subscriptions"`
}

func (r *TokenRequest) key() *string { return &r.Key }

// NewToken is a token with its secret.
type NewToken struct {
	access.Token
	Secret string `json:"token" doc:"Only its hash is stored"`
	Inbox  string `json:"nats_inbox" doc:"The inbox prefix that its NATS connections must use for requests"`
}

// TokenList is every named token.
type TokenList struct {
	Tokens []access.Token `json:"tokens"`
}

// TokenRef names a token.
type TokenRef struct {
	Name string `json:"name" path:"name"`
}

// RevokedToken is a token that has ended.
type RevokedToken struct {
	access.Token
	Paused int `json:"paused_subscriptions" doc:"Its subscriptions are kept, and send nothing until they are resumed"`
}

// HandleTokens answers the operations on tokens. It pauses subscriptions through operator, an administrator's client.
// room refuses a new token when the disk is low; a revocation is always tried.
func HandleTokens(s *Server, operator Client, room func() error) {
	Handle(s, CreateToken, func(ctx context.Context, by access.Caller, r TokenRequest) (NewToken, error) {
		if err := room(); err != nil {
			return NewToken{}, err
		}
		token, secret, err := s.tokens.Create(ctx, by, access.Caller{Name: r.Name, Role: r.Role}, r.Replace, r.Key)
		if err != nil {
			return NewToken{}, tokenError(err)
		}
		slog.Info("token created", "name", token.Name, "role", token.Role, "by", by.Name)
		return NewToken{token, secret, access.Inbox(secret)}, nil
	})
	Handle(s, ListTokens, func(ctx context.Context, _ access.Caller, _ struct{}) (TokenList, error) {
		all, err := s.tokens.List(ctx)
		return TokenList{all}, err
	})
	Handle(s, RevokeToken, func(ctx context.Context, by access.Caller, r TokenRef) (RevokedToken, error) {
		token, err := s.tokens.Revoke(ctx, by, r.Name)
		if err != nil {
			return RevokedToken{}, tokenError(err)
		}
		slog.Info("token revoked", "name", token.Name, "by", by.Name)
		paused, err := operator.pauseAll(ctx, token.Name)
		if err != nil {
			return RevokedToken{}, Errorf(http.StatusBadGateway, "the token is revoked, but its subscriptions may not be paused (%v); revoke it again", err)
		}
		return RevokedToken{token, paused}, nil
	})
}

func tokenError(err error) error {
	for kind, status := range map[error]int{
		access.ErrBadName: http.StatusBadRequest, access.ErrNameTaken: http.StatusConflict,
		access.ErrNoSuchName: http.StatusNotFound, access.ErrNotStored: http.StatusServiceUnavailable,
	} {
		if errors.Is(err, kind) {
			return Errorf(status, "%v", err)
		}
	}
	return err
}

// pauseAll keeps webhooks and mail from going on to someone whose token has ended, and counts their subscriptions.
func (c Client) pauseAll(ctx context.Context, owner string) (count int, err error) {
	for page := (Page{Limit: maxLimit}); ; page.Offset += page.Limit {
		listing, cancel := context.WithTimeout(ctx, 5*time.Second) // no notifier may be running
		list, err := ListSubscriptions.Call(listing, c, page)
		cancel()
		if err != nil {
			return count, err
		}
		for _, s := range list.Subscriptions {
			if s.Owner != owner {
				continue
			}
			if count++; !s.Paused {
				if _, err := Change.Call(ctx, c, ChangeRequest{SubscriptionRef: SubscriptionRef{s.ID}, Interest: Interest{Paused: new(true)}}); err != nil {
					return count, err
				}
			}
		}
		if len(list.Subscriptions) < page.Limit {
			return count, nil
		}
	}
}
