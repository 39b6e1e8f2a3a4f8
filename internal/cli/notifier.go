package cli

import (
	"github.com/spf13/cobra"

	"mirwatch/internal/node"
	"mirwatch/internal/notifier"
)

// Notifier is the program of the alerting service and of subscribers.
func Notifier() *cobra.Command {
	return program("notifier", "Subscribe to diseases and receive alerts",
		notifierServeCommand(), subscribeCommand(), listCommand(), changeCommand(), pauseCommand(true), pauseCommand(false),
		unsubscribeCommand(), watchCommand(), statusCommand())
}

func notifierServeCommand() *cobra.Command {
	return serviceCommand("serve", "Run a notifier; one leads and the others stand by", notifierPart)
}

func notifierPart(*cobra.Command) func(*node.Config) error {
	return func(config *node.Config) error {
		config.Notifier = &notifier.Config{}
		return nil
	}
}
