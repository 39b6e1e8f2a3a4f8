package audit

import (
	"cmp"
	"maps"
	"slices"

	"mirwatch/internal/event"
	"mirwatch/internal/model"
)

// Transaction is a write that the log holds whole.
type Transaction struct {
	Revision uint64
	ID       string
	Source   string
	Records  int
	Rows     []model.Evidence // submitted
	Targets  []event.Target   // retracted

	added, removed []model.Evidence
}

type pair struct{ disease, mirna string }

type logFold struct {
	*Report
	sequence  uint64
	open      Transaction // the parts read so far
	committed map[string]uint64
	stands    map[model.Evidence]bool
	retracted map[event.PMID]bool // papers
}

func newLogFold(r *Report) *logFold {
	return &logFold{Report: r, committed: map[string]uint64{}, stands: map[model.Evidence]bool{}, retracted: map[event.PMID]bool{}}
}

func (f *logFold) add(m message) error {
	if m.sequence != f.sequence+1 {
		f.Problemf(BadLog, "record %d follows record %d", m.sequence, f.sequence)
	}
	f.sequence = m.sequence
	return decode(m, func(record event.Record) {
		if record.Action == event.Reinstate || record.Action == event.Merge {
			f.Problemf(Unsupported, "record %d is of %s", m.sequence, record.Action)
		}
		if record.Part == 1 {
			f.open = Transaction{ID: record.Transaction, Source: record.Source}
		}
		if f.open.Records++; f.open.ID != record.Transaction || f.open.Records != record.Part {
			f.Problemf(BadLog, "record %d is part %d of a transaction whose earlier parts do not lie before it", m.sequence, record.Part)
			return
		}
		for _, a := range record.Associations {
			f.open.Rows = append(f.open.Rows, model.Evidence{Disease: a.Disease, MiRNA: a.MiRNA, PMID: uint32(a.PMID)})
		}
		if f.open.Targets = append(f.open.Targets, record.Targets...); record.Part == record.Parts {
			f.commit(f.open)
		}
	})
}

func (f *logFold) commit(t Transaction) {
	t.Revision = f.sequence
	if earlier := f.committed[t.ID]; earlier != 0 {
		f.Problemf(BadLog, "transaction %s is committed at %d and again at %d", t.ID, earlier, t.Revision)
	}
	f.committed[t.ID] = t.Revision
	for _, e := range t.Rows {
		if !f.stands[e] && !f.retracted[event.PMID(e.PMID)] {
			f.stands[e], t.added = true, append(t.added, e)
		}
	}
	for _, target := range t.Targets {
		if target.Disease == "" {
			f.retracted[target.PMID] = true
		}
		for e := range f.stands {
			samePair := target.Disease == "" || e.Disease == target.Disease && e.MiRNA == target.MiRNA
			samePaper := target.PMID == 0 && !target.NoPaper || e.PMID == uint32(target.PMID)
			if samePair && samePaper {
				delete(f.stands, e)
				t.removed = append(t.removed, e)
			}
		}
	}
	f.Transactions = append(f.Transactions, t)
}

func (f *logFold) standing() []model.Evidence {
	return slices.SortedFunc(maps.Keys(f.stands), func(a, b model.Evidence) int {
		return cmp.Or(cmp.Compare(a.PMID, b.PMID), cmp.Compare(a.Disease, b.Disease), cmp.Compare(a.MiRNA, b.MiRNA))
	})
}

// news is what some consecutive transactions come to.
type news struct {
	curated  map[pair]bool // the pairs that gained evidence and did not lose it again
	retracts bool
}

func newsOf(transactions []Transaction) news {
	n, gained := news{curated: map[pair]bool{}}, map[model.Evidence]bool{}
	for _, t := range transactions {
		for _, e := range t.added {
			gained[e] = true
		}
		for _, e := range t.removed {
			delete(gained, e)
			n.retracts = true
		}
	}
	for e := range gained {
		n.curated[pair{e.Disease, e.MiRNA}] = true
	}
	return n
}
