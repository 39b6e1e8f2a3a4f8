package node

import (
	"github.com/nats-io/nats.go"

	"mirwatch/internal/access"
	"mirwatch/internal/bus"
)

func (n *node) embed() error {
	n.gate = &access.Gate{AdminToken: n.Token}
	server, err := n.openStore(n.gate)
	if err != nil {
		return err
	}
	n.NATS.URL, n.NATS.NATS = server.ClientURL(), []nats.Option{nats.Token(n.Token)}
	return nil
}

// openAccess opens the tokens that the services accept.
func (n *node) openAccess(control *bus.Bus) (err error) {
	n.tokens, err = access.Open(n.ctx, control, n.Token)
	return err
}
