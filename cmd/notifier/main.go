// Command notifier runs the alerting service, and holds the subscribers' commands.
package main

import (
	"os"

	"mirwatch/internal/cli"
)

func main() { os.Exit(cli.Main(cli.Notifier())) }
