package ingestor

import (
	"context"
	"net/http"
	"slices"
	"time"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/bus"
	"mirwatch/internal/event"
	"mirwatch/internal/ledger"
	"mirwatch/internal/replica"
	"mirwatch/internal/table"
)

// fresh answers a question from a ledger that holds everything acknowledged so far, by any ingestor.
func fresh[Request, Reply any](in *ingestor, read func(*ledger.Ledger, Request) (Reply, error)) func(context.Context, access.Caller, Request) (Reply, error) {
	return func(ctx context.Context, _ access.Caller, request Request) (reply Reply, err error) {
		if _, err := in.Log.Sync(ctx); err != nil {
			return reply, err
		}
		reply, err = replica.Query(in.Log, func(l *ledger.Ledger) (Reply, error) { return read(l, request) })
		return reply, api.Invalid(err)
	}
}

func diseases(l *ledger.Ledger, r api.DiseasesRequest) (api.DiseaseList, error) {
	if len(r.Query) > table.MaxNameLength {
		return api.DiseaseList{}, api.Errorf(http.StatusBadRequest, "a search may hold %d bytes", table.MaxNameLength)
	}
	all := l.Diseases(r.Query)
	if r.Local {
		all = slices.DeleteFunc(all, func(d ledger.Summary) bool { return d.InMeSH })
	}
	page, err := api.Cut(all, r.Page)
	if r.Local {
		for i, d := range page {
			page[i].Suggestions = l.Vocabulary().Suggest(d.Name, nil, 3)
		}
	}
	return api.DiseaseList{Revision: l.Revision(), Total: len(all), Diseases: page}, err
}

func evidence(l *ledger.Ledger, r api.EvidenceRequest) (api.DiseaseEvidence, error) {
	disease, err := l.FindDisease(r.Disease)
	if err != nil {
		return api.DiseaseEvidence{}, err
	}
	all := l.CuratedMiRNAs(disease.Name)
	page, err := api.Cut(all, r.Page)
	reply := api.DiseaseEvidence{Revision: l.Revision(), Disease: disease.Name, DiseaseID: disease.ID, Total: len(all), MiRNAs: []api.CuratedMiRNA{}}
	for _, mirna := range page {
		notes := l.Notes(ledger.Pair{Disease: disease.Name, MiRNA: mirna})
		reply.MiRNAs = append(reply.MiRNAs, api.CuratedMiRNA{MiRNA: mirna, Status: api.Curated, Evidence: notes})
	}
	return reply, err
}

func history(l *ledger.Ledger, r api.HistoryRequest) (api.History, error) {
	target, err := l.FindTarget(table.Row{MiRNA: r.MiRNA, Disease: r.Disease, PMID: string(r.PMID)})
	if err != nil {
		return api.History{}, err
	}
	return api.History{Revision: l.Revision(), History: l.History(target)}, nil
}

func export(l *ledger.Ledger, _ struct{}) (api.AllEvidence, error) {
	return api.AllEvidence{Revision: l.Revision(), Evidence: l.Export()}, nil
}

// status reads the streams, not the services, so that it also tells how far a dead service came.
func (in *ingestor) status(ctx context.Context, _ access.Caller, _ struct{}) (status api.Status, err error) {
	if _, err := in.Log.Sync(ctx); err != nil {
		return status, err
	}
	models, err := in.registry.Models(ctx)
	if err != nil {
		return status, err
	}
	progress, _, err := bus.LastEvent[event.Progress](ctx, in.Bus.Alerts(), event.CursorSubject)
	if err != nil {
		return status, err
	}
	status.DefaultModel, _ = api.PickModel("", models) // empty while none is served
	status.Models = []api.ModelStatus{}
	for _, model := range models {
		last, err := in.scored.last(ctx, model)
		if err != nil {
			return status, err
		}
		record, pairs := last.TrackRecord, float64(max(last.TrackRecord.Pairs, 1))
		status.Models = append(status.Models, api.ModelStatus{
			Name: model, Scored: last.Completed(), Notified: progress.Cursors[model].Revision, Failed: last.Failed,
			TrackRecord: api.TrackRecord{TrackRecord: record, Share: float64(record.Hits) / pairs, PopularityShare: float64(record.PopularityHits) / pairs},
		})
	}
	in.Log.View(func(l *ledger.Ledger) {
		status.Revision, status.Counts, status.MeSH = l.Revision(), l.Counts(), len(l.Vocabulary().Trees()) > 0
		finished := status.Revision
		for _, m := range status.Models {
			finished = min(finished, m.Scored, m.Notified)
		}
		status.CaughtUp = len(models) > 0 && finished == status.Revision
		if unfinished := l.Between(finished, status.Revision); len(unfinished) > 0 {
			status.LagSeconds = max(time.Since(unfinished[0].Time).Seconds(), 0)
		}
	})
	return status, nil
}
