package store_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"mirwatch/internal/api"
	"mirwatch/internal/testing/instance"
	"mirwatch/internal/testing/stored"
)

// post submits some rows, each with a paper of its own. The same number gives the same request.
func post(u *instance.User, number, rows int) (status int, reply []byte) {
	var s api.Submission
	for i := range rows {
		e := stored.Evidence[(number+i)%len(stored.Evidence)]
		s.Associations = append(s.Associations, api.Row{
			MiRNA: e.MiRNA, Disease: e.Disease, PMID: api.Text(fmt.Sprint(number*10_000 + i + 1)), Description: strings.Repeat("text ", 200),
		})
	}
	return u.Do(http.MethodPost, "/v1/associations", s, "Idempotency-Key", fmt.Sprint(number))
}

func TestALowDiskRefusesWritesWhileReadsGoOn(t *testing.T) {
	disk := stored.SmallDisk(t, 16<<20)
	data := filepath.Join(disk, "data")
	u, process := stored.Serve(t, data)
	stored.Populate(u)
	want := stored.Read(u)
	refused := func(u *instance.User, number, rows int) {
		t.Helper()
		status, reply := post(u, number, rows)
		if stored.Says(t, string(reply), "nearly full", "nothing was written"); status != http.StatusInsufficientStorage {
			t.Fatalf("status %d", status)
		}
	}
	refused(u, 1, 9000) // there is room, but not for this

	makeRoom := stored.FillDisk(t, disk, 1<<20)
	refused(u, 2, 1)
	if receipt := u.Submit(stored.Evidence[50]); receipt.Duplicates != 1 {
		t.Errorf("a row that writes nothing: %+v", receipt)
	}
	instance.Call(u, api.Rank, api.RankRequest{Disease: stored.Evidence[0].Disease})
	stored.Same(t, "the state", stored.Read(u), want)
	stored.Machine(t).Output("mirwatch", "backup", "--data", data, filepath.Join(t.TempDir(), "backup"))

	process.Kill()
	u, _ = stored.Serve(t, data)
	refused(u, 2, 1)
	makeRoom()
	if status, reply := post(u, 2, 1); status != http.StatusOK {
		t.Fatalf("with room again: %d %s", status, reply)
	}
}

// With almost no reserve the disk really fills under the server: in a single write, in a batch, or under the scorer.
func TestAFullDiskLosesNothingAndServiceResumes(t *testing.T) {
	for trial := range max(*trials, 4) {
		rows := []int{1, 40, 700, 1500}[trial%4]
		t.Run(fmt.Sprint(trial, "/", rows, " rows"), func(t *testing.T) {
			disk := stored.SmallDisk(t, 48<<20)
			data := filepath.Join(disk, "data")
			u, process := stored.Serve(t, data, "--min-free", "1")
			stored.Populate(u)
			base := u.CaughtUp().Evidence

			// The disk fills just after the writes have passed the check of its room.
			statuses := make(chan int, 64)
			for number := range cap(statuses) / (1 + rows/100) {
				go func() {
					status, _ := post(u, number, rows)
					statuses <- status
				}()
			}
			sent := cap(statuses) / (1 + rows/100)
			acknowledged := 0
			var makeRoom func()
			for i := range sent {
				switch status := <-statuses; status {
				case http.StatusOK:
					acknowledged++
				case http.StatusInsufficientStorage:
				default:
					t.Errorf("status %d", status)
				}
				if i == 0 {
					makeRoom = stored.FillDisk(t, disk, int64(trial/4)*4096)
				}
			}
			failed := strings.Contains(process.Stderr.String(), "refused a write")
			t.Log(acknowledged, sent, failed)
			if status, reply := u.Do(http.MethodGet, "/v1/status", nil); status != http.StatusOK {
				t.Errorf("status while full: %d %s", status, reply)
			}
			makeRoom()
			instance.Eventually(t, "room", func() bool {
				log := process.Stderr.String()
				return !strings.Contains(log, "refused a write") || strings.Contains(log, "have resumed")
			})
			if got := u.CaughtUp().Evidence - base; got < acknowledged*rows || got%rows != 0 {
				t.Fatalf("%d rows stand after %d acknowledged requests of %d", got, acknowledged, rows)
			}
			for number := range sent {
				status, reply := post(u, number, rows)
				var receipt api.Receipt
				if err := json.Unmarshal(reply, &receipt); err != nil || status != http.StatusOK || receipt.Accepted != rows {
					t.Fatalf("sent again: %d %.300s", status, reply)
				}
			}
			want := stored.Read(u)
			if len(want.Evidence) != base+sent*rows {
				t.Errorf("%d rows stand, not %d", len(want.Evidence), base+sent*rows)
			}
			process.Kill()
			must(t, stored.Try(t, data, "", func(u *instance.User) { stored.Same(t, "the state after a restart", stored.Read(u), want) }))
		})
	}
}

func TestAnOutsideServersLimitIs507(t *testing.T) {
	url, _ := stored.Outside(t, t.TempDir(), func(o *server.Options) { o.JetStreamMaxStore, o.JetStreamMaxMemory = 1<<20, 1<<20 })
	in := instance.Start(t, stored.On(url))
	for number := range 10 {
		if status, reply := post(in.User, number, 300); status != http.StatusOK {
			if stored.Says(t, string(reply), "storage limit"); status != http.StatusInsufficientStorage {
				t.Errorf("status %d", status)
			}
			return
		}
	}
	t.Error("the limit was never reached")
}
