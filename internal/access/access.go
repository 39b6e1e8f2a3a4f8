// Package access decides who holds a token and what their role allows.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"mirwatch/internal/bus"
)

// Role is what a token may do. Each role may also do all that the ones before it may.
type Role int

// The roles, from least to most trusted.
const (
	Reader Role = iota
	Subscriber
	Curator
	Administrator
)

var roleNames = []string{"reader", "subscriber", "curator", "administrator"}

func (r Role) String() string { return roleNames[r] }

// Caller is the holder of a token.
type Caller struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// Admin holds the token that the operator sets, or that is generated into the data directory.
var Admin = Caller{"admin", Administrator}

// ErrUnknownToken means that a token is missing, mistyped or revoked.
var ErrUnknownToken = errors.New("a valid token is needed: send it as Authorization: Bearer TOKEN")

// Tokens looks tokens up by their hash; the tokens themselves are never stored.
type Tokens struct {
	bucket    jetstream.KeyValue
	adminHash string
}

// Open returns the stored tokens. The administrator's token, unless empty, is accepted beside them.
func Open(ctx context.Context, b *bus.Bus, adminToken string) (*Tokens, error) {
	bucket, err := b.Bucket(ctx, jetstream.KeyValueConfig{Bucket: "MIRWATCH_TOKENS"})
	return &Tokens{bucket, hash(adminToken)}, err
}

// Identify returns the holder of a token.
func (t *Tokens) Identify(ctx context.Context, token string) (caller Caller, err error) {
	if token == "" {
		return caller, ErrUnknownToken
	}
	key := hash(token)
	if subtle.ConstantTimeCompare([]byte(key), []byte(t.adminHash)) == 1 {
		return Admin, nil
	}
	err = bus.Retry(ctx, func(ctx context.Context) error {
		entry, err := t.bucket.Get(ctx, key)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return ErrUnknownToken
		} else if err != nil {
			return err
		}
		return json.Unmarshal(entry.Value(), &caller)
	})
	return caller, err
}

func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
