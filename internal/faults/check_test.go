//go:build unix

package faults

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"

	"mirwatch/internal/api"
	"mirwatch/internal/event"
	"mirwatch/internal/model"
	"mirwatch/internal/testing/audit"
)

// audience is those who are told: subscriptions, and a plain NATS subscriber to all their alerts.
type audience struct {
	mu    sync.Mutex
	heard map[string]int // by alert ID
}

func (l *load) subscribe(listener *nats.Conn) *audience {
	a := &audience{heard: map[string]int{}}
	_, err := listener.Subscribe(event.AlertPrefix+"*", func(m *nats.Msg) {
		var e struct{ ID string }
		if err := json.Unmarshal(m.Data, &e); err != nil {
			l.t.Errorf("an alert is unreadable: %v", err)
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		a.heard[e.ID]++
	})
	must(l.t, err)
	must(l.t, listener.Flush())
	for name, interest := range map[string]api.Interest{
		"wide":   {All: new(true), Top: new(10), Model: new("nsim")},
		"narrow": {All: new(true), Top: new(3), Model: new("rls")},
		"one":    {Diseases: &[]string{l.base[0].Disease}, Top: new(20), Model: new("rls")},
	} {
		call(l, api.Subscribe, "POST /v1/subscriptions", api.SubscribeRequest{Retry: api.Retry{Key: name}, Interest: interest}, false)
	}
	return a
}

// check ends the load, and compares the streams with each other, with what the curators were told, and with what was heard.
func (l *load) check(operator *nats.Conn, a *audience) *audit.Report {
	l.finish()
	l.probe()
	report, err := audit.Streams(l.t.Context(), operator, models...)
	must(l.t, err)
	l.checkLog(report)
	must(l.t, report.CompareWithFit(l.standing(), model.Defaults(), model.Knowledge{MeSH: l.mesh}))
	heard := a.check(report)
	l.t.Logf("%d writes acknowledged, %v revisions, %d alerts, %d of them heard live", len(l.writes), report.Revisions, len(report.Alerts), heard)
	if heard == 0 {
		l.t.Error("no alert was heard, so the run shows nothing")
	}
	return report
}

func (l *load) checkLog(report *audit.Report) {
	missing := maps.Clone(l.writes)
	for _, stored := range report.Transactions[1:] { // after the MeSH trees
		sent, ok := missing[stored.Source]
		delete(missing, stored.Source)
		var targets []event.Target
		if sent.retracted != 0 {
			targets = []event.Target{{PMID: event.PMID(sent.retracted)}}
		}
		switch {
		case !ok:
			report.Problemf(audit.BadLog, "%s, at revision %d, is repeated or was never sent", stored.Source, stored.Revision)
		case stored.Revision != sent.revision || !slices.Equal(stored.Rows, sent.rows) || !slices.Equal(stored.Targets, targets):
			report.Problemf(audit.BadLog, "%s was acknowledged at revision %d; revision %d differs from it", stored.Source, sent.revision, stored.Revision)
		case len(sent.rows) == importRows && stored.Records == 1:
			l.t.Errorf("%s is too small to span records", stored.Source)
		}
	}
	for name, sent := range missing {
		report.Problemf(audit.BadLog, "%s was acknowledged at revision %d, and is lost", name, sent.revision)
	}
}

// standing returns the evidence that should stand, from the curators' own notes.
func (l *load) standing() (evidence []model.Evidence) {
	retracted := map[uint32]bool{}
	for _, w := range l.writes {
		evidence, retracted[w.retracted] = append(evidence, w.rows...), true
	}
	return slices.DeleteFunc(evidence, func(e model.Evidence) bool { return retracted[e.PMID] })
}

// check returns how many alerts the plain subscriber heard. It may miss those that pass while it reconnects.
func (a *audience) check(report *audit.Report) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	stored := map[string]bool{}
	for _, alert := range report.Alerts {
		stored[alert.ID] = true
	}
	for id, times := range a.heard {
		if !stored[id] {
			report.Problemf(audit.WrongAlert, "a plain subscriber heard %s, which is not stored", id)
		} else if times > 1 {
			report.Problemf(audit.RepeatedAlert, "a plain subscriber heard %s %d times", id, times)
		}
	}
	return len(a.heard)
}
