package cli

import (
	"github.com/spf13/cobra"

	"mirwatch/internal/node"
	"mirwatch/internal/web"
)

func webCommand() *cobra.Command {
	return serviceCommand("web", "Run the HTTP gateway alone; any number may run at once", webPart)
}

func webPart(cmd *cobra.Command) func(*node.Config) error {
	address := cmd.Flags().String("http", "127.0.0.1:8420", "`ADDR` of the HTTP API and the dashboard")
	return func(config *node.Config) error {
		config.Web, config.HTTP = &web.Config{}, *address
		return nil
	}
}
