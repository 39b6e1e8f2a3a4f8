// Command mirwatch runs all services in one process, and holds the offline tools.
package main

import (
	"os"

	"mirwatch/internal/cli"
)

func main() { os.Exit(cli.Main(cli.Mirwatch())) }
