//go:build !unix

package backup_test

import (
	"testing"

	"mirwatch/internal/testing/programs"
)

func TestMain(m *testing.M) { programs.Main(m) }
