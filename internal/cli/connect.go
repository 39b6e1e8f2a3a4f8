package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mirwatch/internal/api"
	"mirwatch/internal/bus"
	"mirwatch/internal/node"
)

// connection is the flags that say where an instance is and who is asking.
type connection struct {
	data, url, token string
}

func (c *connection) register(flags *pflag.FlagSet) {
	flags.StringVar(&c.data, "data", "", "data `DIR` (default: that of the running instance, else ~/.mirwatch)")
	flags.StringVar(&c.url, "nats", "", "`URL` of an outside NATS server; several are separated by commas")
	flags.StringVar(&c.token, "token", "", "access `TOKEN` (default: the administrator's, from the data directory); prefer MIRWATCH_TOKEN")
}

// dataDir returns the directory that was named, or else the one that fallback picks.
func (c *connection) dataDir(fallback func() (node.DataDir, error)) (node.DataDir, error) {
	if c.data != "" {
		return node.DataDir(c.data), nil
	}
	return fallback()
}

// locate fills in what the flags leave open from the local instance. tokenOf reads or generates its token.
func (c *connection) locate(tokenOf func(node.DataDir) (string, error)) error {
	if c.url != "" && c.token != "" {
		return nil
	}
	dir, err := c.dataDir(node.FindDataDir)
	if err != nil {
		return err
	}
	if c.url == "" {
		instance, err := dir.Instance()
		if err != nil {
			return err
		}
		c.url = instance.NATS
	}
	if c.token == "" {
		c.token, err = tokenOf(dir)
	}
	return err
}

func (c *connection) options() bus.Options {
	options := bus.Options{URL: c.url}
	if !strings.Contains(c.url, "@") {
		options.NATS = append(options.NATS, nats.Token(c.token))
	}
	return options
}

// session is a command's connection to a running instance.
type session struct {
	api.Client
	bus *bus.Bus
}

// connected gives a command the connection flags, and runs it with a connection.
func connected(cmd *cobra.Command, run func(cmd *cobra.Command, s session, args []string) error) *cobra.Command {
	var c connection
	c.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.locate(node.DataDir.ReadToken); err != nil {
			return err
		}
		b, err := bus.Connect(cmd.CommandPath(), c.options())
		if errors.Is(err, nats.ErrAuthorization) {
			return fmt.Errorf("%w; set MIRWATCH_TOKEN to a valid token", err)
		} else if err != nil {
			return err
		}
		defer b.Close()
		return run(cmd, session{api.Client{Conn: b.Conn, Token: c.token}, b}, args)
	}
	return cmd
}
