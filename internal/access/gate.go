package access

import (
	"crypto/subtle"

	"github.com/nats-io/nats-server/v2/server"
)

// Gate admits connections to the embedded NATS server.
type Gate struct{ AdminToken string }

// Check implements server.Authentication.
func (g *Gate) Check(client server.ClientAuthentication) bool {
	return subtle.ConstantTimeCompare([]byte(hash(client.GetOpts().Token)), []byte(hash(g.AdminToken))) == 1
}
