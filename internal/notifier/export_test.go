package notifier

import "testing"

// CheckpointOften lowers the gap between checkpoints for one test, which must not run in parallel.
func CheckpointOften(t *testing.T) {
	gap := minCheckpointGap
	minCheckpointGap = 5 * recordCost
	t.Cleanup(func() { minCheckpointGap = gap })
}
