package service_test

import (
	"testing"
	"time"

	"mirwatch/internal/api"
	"mirwatch/internal/testing/instance"
)

// BenchmarkRead reads one disease's ranking under the default model, 500 times a second for five seconds, while
// nothing changes and while ten new pairs arrive each second. Each revision's first read is not cached, and counts.
func BenchmarkRead(b *testing.B) {
	for state, interval := range map[string]time.Duration{"idle": time.Hour, "streaming": 100 * time.Millisecond} {
		b.Run(state, func(b *testing.B) {
			through(b, everyInterface, func(b *testing.B, through string) { timeReads(b, through, interval) })
		})
	}
}

func timeReads(b *testing.B, through string, interval time.Duration) {
	s := start(b)
	rest := s.loadAllBut(100)
	s.watchEverything()
	id := s.Submit(rest[0]).Rows[0].DiseaseID
	s.CaughtUp()
	done, stopped := time.After(5*time.Second), make(chan struct{})
	go func() {
		defer close(stopped)
		for _, e := range rest[1:] {
			select {
			case <-done:
				return
			case <-time.After(interval):
				s.Submit(e)
			}
		}
	}()
	var times []time.Duration
	for pace := time.NewTicker(2 * time.Millisecond); ; {
		select {
		case <-stopped:
			reportPercentiles(b, times)
			return
		case <-pace.C:
		}
		began := time.Now()
		switch through {
		case "nats":
			instance.Call(s.User, api.Rank, api.RankRequest{Disease: id})
		case "http":
			instance.JSON[api.Ranking](s.User, "GET", "/v1/diseases/"+id+"/ranking", nil)
		case "cli":
			s.Output("scorer", "rank", id)
		}
		times = append(times, time.Since(began))
	}
}
