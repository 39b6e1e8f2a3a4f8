package model

import (
	"iter"
	"slices"
	"sync/atomic"

	"mirwatch/internal/similarity"
)

// Evidence is one paper's support for a pair, under canonical names. PMID 0 stands for no paper.
type Evidence struct {
	Disease, MiRNA string
	PMID           uint32
}

// Change adds or removes evidence. A pair is curated while any of its evidence stands.
type Change struct {
	Evidence
	Removed bool
}

// Additions returns the changes that add all the evidence.
func Additions(evidence []Evidence) []Change {
	changes := make([]Change, len(evidence))
	for i, e := range evidence {
		changes[i].Evidence = e
	}
	return changes
}

// Record is evidence with slots for names.
type Record struct {
	Disease, MiRNA int32
	PMID           uint32
}

// Delta is what some changes did to the data.
type Delta struct {
	Refit            bool              // the model's state is of no use: this is its first update, or the last one failed
	Evidence         bool              // some evidence was added or removed
	Diseases, MiRNAs []int             // the slots whose profile was touched, ascending
	Flips            []similarity.Flip // in order; a cell may flip more than once
}

// Data is the standing evidence, the association matrix that follows from it, and its similarities.
// Several models may share one, if they are updated one after the other.
type Data struct {
	Settings         Settings
	Knowledge        Knowledge
	Diseases, MiRNAs *similarity.Side
	Similar          *similarity.Set // its sides are the two above, unless frozen

	arrivals          map[Record]int // the place of standing evidence in the log
	log               []Record       // in arrival order; also holds evidence that was removed since
	support           map[cell]int32 // how much evidence each curated pair has
	keepEmpty, frozen bool
	refits            atomic.Int64
}

type cell struct{ disease, mirna int32 }

// NewData returns data without evidence.
func NewData(s Settings, k Knowledge) *Data {
	diseases, mirnas := similarity.NewSides()
	return &Data{
		Settings: s, Knowledge: k, Diseases: diseases, MiRNAs: mirnas,
		Similar: similarity.NewSet(diseases, mirnas, k.semantics(s.Decay)),
	}
}

// KeepEmpty keeps rows and columns in the matrix when they lose their last pair, as cross-validation requires.
func (d *Data) KeepEmpty() { d.keepEmpty = true }

// Freeze is KeepEmpty, and also holds the similarities as they are now. Later changes must bring no new names.
func (d *Data) Freeze() {
	d.keepEmpty, d.frozen = true, true
	d.Similar.Detach()
}

// Refits counts how often the incremental models of this data have computed a matrix from scratch.
func (d *Data) Refits() int { return int(d.refits.Load()) }

// Disease returns the disease in a slot.
func (d *Data) Disease(slot int) Disease { return Disease{d.Diseases.Names[slot], slot} }

// Find returns a disease that is in the matrix or isolated, or false if it is neither.
func (d *Data) Find(disease string) (Disease, bool) {
	if slot, live := d.Diseases.Find(disease); live {
		return Disease{disease, slot}, true
	}
	return Disease{disease, -1}, d.Similar.Knows(disease)
}

// Curated reports whether a pair has standing evidence.
func (d *Data) Curated(disease, mirna int) bool {
	return d.support[cell{int32(disease), int32(mirna)}] > 0
}

// Standing yields the standing evidence in the order of its arrival.
func (d *Data) Standing() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		intact := len(d.log) == len(d.arrivals)
		for i, r := range d.log {
			if !intact {
				if at, stands := d.arrivals[r]; !stands || at != i {
					continue
				}
			}
			if !yield(r) {
				return
			}
		}
	}
}

// Apply makes the changes in order. Adding standing evidence or removing absent evidence does nothing.
func (d *Data) Apply(changes []Change) Delta {
	if len(d.log) == 0 {
		d.arrivals, d.support = make(map[Record]int, len(changes)), make(map[cell]int32, len(changes)/2)
		d.log = make([]Record, 0, len(changes))
	}
	var delta Delta
	var flips []similarity.Flip
	for _, c := range changes {
		apply := d.add
		if c.Removed {
			apply = d.remove
		}
		r, changed, flipped := apply(c.Evidence)
		delta.Evidence = delta.Evidence || changed
		if flipped {
			flips = append(flips, similarity.Flip{Disease: int(r.Disease), MiRNA: int(r.MiRNA), Removed: c.Removed})
		}
	}
	if len(d.log) > 2*len(d.arrivals) {
		d.log = slices.Collect(d.Standing())
		for i, r := range d.log {
			d.arrivals[r] = i
		}
	}
	if !d.frozen {
		d.Similar.Update(flips)
	}
	diseases, mirnas := make([]bool, d.Diseases.Slots()), make([]bool, d.MiRNAs.Slots())
	for _, f := range flips {
		diseases[f.Disease], mirnas[f.MiRNA] = true, true
	}
	delta.Diseases, delta.MiRNAs, delta.Flips = marked(diseases), marked(mirnas), flips
	return delta
}

func marked(marks []bool) (slots []int) {
	for slot, mark := range marks {
		if mark {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (d *Data) add(e Evidence) (r Record, changed, flipped bool) {
	disease, mirna := d.Diseases.Intern(e.Disease), d.MiRNAs.Intern(e.MiRNA)
	r = Record{int32(disease), int32(mirna), e.PMID}
	if _, stands := d.arrivals[r]; stands {
		return r, false, false
	}
	d.arrivals[r] = len(d.log)
	d.log = append(d.log, r)
	pairs := len(d.support)
	d.support[cell{r.Disease, r.MiRNA}]++
	if len(d.support) == pairs {
		return r, true, false
	}
	d.Diseases.Link(disease, mirna)
	d.MiRNAs.Link(mirna, disease)
	return r, true, true
}

func (d *Data) remove(e Evidence) (r Record, changed, flipped bool) {
	disease, _ := d.Diseases.Find(e.Disease)
	mirna, _ := d.MiRNAs.Find(e.MiRNA)
	r = Record{int32(disease), int32(mirna), e.PMID}
	if _, stands := d.arrivals[r]; !stands {
		return r, false, false
	}
	delete(d.arrivals, r)
	pair := cell{r.Disease, r.MiRNA}
	if d.support[pair]--; d.support[pair] > 0 {
		return r, true, false
	}
	delete(d.support, pair)
	d.Diseases.Unlink(disease, mirna, d.keepEmpty)
	d.MiRNAs.Unlink(mirna, disease, d.keepEmpty)
	return r, true, true
}
