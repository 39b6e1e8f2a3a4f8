package node

import (
	"github.com/nats-io/nats-server/v2/server"

	"mirwatch/internal/bus"
)

// openStore locks the data directory and starts the embedded server on its store. Both last until the node stops.
func (n *node) openStore(auth server.Authentication) (*bus.Embedded, error) {
	unlock, err := n.Data.Lock()
	if err != nil {
		return nil, err
	}
	n.onStop(unlock)
	embedded, err := bus.Embed(n.Data.path("nats"), n.NATSListen, auth)
	if err != nil {
		return nil, err
	}
	n.onStop(embedded.Close)
	return embedded, nil
}
