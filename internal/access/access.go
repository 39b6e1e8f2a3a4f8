// Package access decides who holds a token and what their role allows.
package access

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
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

// MarshalText implements encoding.TextMarshaler.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Role) UnmarshalText(text []byte) error {
	i := slices.Index(roleNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("the role must be one of %s, not %.40q", strings.Join(roleNames, ", "), text)
	}
	*r = Role(i)
	return nil
}

// Caller is the holder of a token.
type Caller struct {
	Name string `json:"name"`
	Role Role   `json:"role" enum:"reader,subscriber,curator,administrator"`
}

// Admin holds the token that the operator sets, or that is generated into the data directory.
var Admin = Caller{"admin", Administrator}

// ErrUnknownToken means that a token is missing, mistyped or revoked.
var ErrUnknownToken = errors.New("a valid token is needed: send it as Authorization: Bearer TOKEN")

// Inbox returns the prefix of the only reply subjects on which a token may listen.
func Inbox(token string) string { return "_INBOX_" + hash("inbox " + token)[:20] }

// Credentials connects a token's holder to the embedded NATS server.
func Credentials(token string) []nats.Option {
	return []nats.Option{nats.Token(token), nats.CustomInboxPrefix(Inbox(token))}
}

// hash needs no salt or stretching, because a stored token is 130 random bits.
func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
