package scorer

import (
	"context"
	"errors"
	"net/http"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/event"
	"mirwatch/internal/ledger"
	"mirwatch/internal/ranking"
	"mirwatch/internal/replica"
)

const (
	// maxCachedLength keeps long lists, which are rare, from filling the cache's memory.
	maxCachedLength = 200
	maxTableRows    = 2_000_000
)

type cacheKey struct {
	revision uint64
	request  any
}

// errNoBoard is what a read finds before the model's first revision.
var errNoBoard = api.Errorf(http.StatusNotFound, "nothing is curated yet")

// read answers from the cache, which does not wait for an update, or else from the board. A name that the board does
// not know may just have been submitted, so the board first gets the time to catch up.
func read[Reply any](ctx context.Context, w *worker, request any, length int, answer func(revision uint64) (Reply, error)) (reply Reply, err error) {
	if cached, ok := w.cache.Get(cacheKey{w.revision.Load(), request}); ok {
		return cached.(Reply), nil
	}
	attempt := func() (reply Reply, err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		revision := w.revision.Load()
		switch {
		case w.failure != nil:
			return reply, api.Errorf(http.StatusConflict, "model %s could not be fitted at revision %d: %v", w.model, revision, w.failure)
		case w.board == nil:
			return reply, errNoBoard
		}
		if reply, err = answer(revision); err == nil && length <= maxCachedLength {
			w.cache.Add(cacheKey{revision, request}, reply)
		}
		return reply, api.Invalid(err)
	}
	if reply, err = attempt(); err == nil || api.AsError(err).Status != http.StatusNotFound {
		return reply, err
	}
	if err := w.catchUp(ctx); err != nil {
		return reply, err
	}
	return attempt()
}

// catchUp waits until the board holds everything acknowledged so far.
func (w *worker) catchUp(ctx context.Context) error {
	if _, err := w.Log.Sync(ctx); err != nil {
		return err
	}
	for head, _ := w.Log.Revision(); ; {
		w.mu.Lock()
		reached, advanced := w.revision.Load() >= head, w.advanced
		w.mu.Unlock()
		if reached {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		case <-w.stopped:
			return api.Errorf(http.StatusServiceUnavailable, "this scorer no longer leads %s; try again", w.model)
		}
	}
}

func (w *worker) findDisease(typed string) (summary ledger.Summary, err error) {
	return replica.Query(w.Log, func(l *ledger.Ledger) (ledger.Summary, error) {
		disease, err := l.FindDisease(typed)
		if err != nil {
			return summary, err
		}
		return l.Summary(disease.Name), nil
	})
}

func (w *worker) findMiRNA(typed string) (string, error) {
	return replica.Query(w.Log, func(l *ledger.Ledger) (string, error) {
		mirna, err := l.FindMiRNA(typed)
		if err == nil && l.CuratedDiseases(mirna) == 0 {
			err = api.Errorf(http.StatusNotFound, "%s is curated for no disease, so no model scores it", mirna)
		}
		return mirna, err
	})
}

func notRanked(disease string) error {
	return api.Errorf(http.StatusNotFound, "%q has no standing evidence and is not in MeSH, so it has no ranking", disease)
}

func (w *worker) rank(ctx context.Context, _ access.Caller, r api.RankRequest) (api.Ranking, error) {
	end, err := r.End()
	if err != nil {
		return api.Ranking{}, err
	}
	return read(ctx, w, r, end, func(revision uint64) (api.Ranking, error) {
		disease, err := w.findDisease(r.Disease)
		if err != nil {
			return api.Ranking{}, err
		}
		candidates, ok := w.board.Ranking(disease.Name, end)
		if !ok {
			return api.Ranking{}, notRanked(disease.Name)
		}
		published := w.lists[disease.ID]
		reply := api.Ranking{
			Revision: revision, Model: w.model, Disease: disease.Name, DiseaseID: disease.ID, Status: api.Predicted,
			Isolated: published == nil || published.status != event.Curated, Candidates: []api.Candidate{},
		}
		for i := r.Offset; i < len(candidates); i++ {
			reply.Candidates = append(reply.Candidates, api.Candidate{Rank: i + 1, MiRNA: candidates[i].MiRNA, Score: candidates[i].Score})
		}
		return reply, nil
	})
}

func (w *worker) rankAll(ctx context.Context, _ access.Caller, r api.RankAllRequest) (api.Pairs, error) {
	top, err := api.CheckTop(r.Top, api.MaxListLength)
	if err != nil {
		return api.Pairs{}, err
	}
	return w.readPairs(ctx, r, maxTableRows, func() ([]ranking.Pair, error) {
		diseases := w.board.Diseases()
		if len(diseases)*min(top, len(w.track.degree)) > maxTableRows {
			return nil, api.Errorf(http.StatusRequestEntityTooLarge, "a table of rankings holds at most %d rows; ask for a smaller top", maxTableRows)
		}
		return Table(w.board, diseases, top), nil
	})
}

// Table lists the top candidates of each disease in turn.
func Table(board *ranking.Board, diseases []string, top int) (pairs []ranking.Pair) {
	for _, disease := range diseases {
		candidates, _ := board.Ranking(disease, top)
		for i, c := range candidates {
			pairs = append(pairs, ranking.Pair{Disease: disease, MiRNA: c.MiRNA, Score: c.Score, Rank: i + 1})
		}
	}
	return pairs
}

// Identify adds the diseases' IDs to pairs.
func Identify(l *ledger.Ledger, pairs []ranking.Pair) []api.Pair {
	identified := make([]api.Pair, len(pairs))
	for i, p := range pairs {
		identified[i] = api.Pair{Disease: p.Disease, DiseaseID: l.ID(p.Disease), Candidate: api.Candidate{Rank: p.Rank, MiRNA: p.MiRNA, Score: p.Score}}
	}
	return identified
}

func (w *worker) rankMiRNA(ctx context.Context, _ access.Caller, r api.MiRNARequest) (api.Pairs, error) {
	end, err := r.End()
	if err != nil {
		return api.Pairs{}, err
	}
	return w.readPairs(ctx, r, end, func() ([]ranking.Pair, error) {
		mirna, err := w.findMiRNA(r.MiRNA)
		if err != nil {
			return nil, err
		}
		pairs := w.board.ForMiRNA(mirna, end)
		return pairs[min(r.Offset, len(pairs)):], nil
	})
}

func (w *worker) best(ctx context.Context, _ access.Caller, r api.BestRequest) (api.Pairs, error) {
	end, err := r.End()
	if err != nil {
		return api.Pairs{}, err
	}
	return w.readPairs(ctx, r, end, func() ([]ranking.Pair, error) {
		pairs := w.board.Best(end)
		return pairs[min(r.Offset, len(pairs)):], nil
	})
}

func (w *worker) readPairs(ctx context.Context, request any, length int, find func() ([]ranking.Pair, error)) (api.Pairs, error) {
	empty := api.Pairs{Model: w.model, Status: api.Predicted, Candidates: []api.Pair{}}
	reply, err := read(ctx, w, request, length, func(revision uint64) (api.Pairs, error) {
		pairs, err := find()
		reply := empty
		reply.Revision = revision
		w.Log.View(func(l *ledger.Ledger) { reply.Candidates = Identify(l, pairs) })
		return reply, err
	})
	if errors.Is(err, errNoBoard) {
		return empty, nil
	}
	return reply, err
}
