// Package deploy holds the configuration that operators install, so that tests run the very same files.
package deploy

import "embed"

// Files are the NATS configuration and the systemd units.
//
//go:embed nats systemd
var Files embed.FS
