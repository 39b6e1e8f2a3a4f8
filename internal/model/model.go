// Package model scores miRNA–disease pairs from the curated ones.
package model

import (
	"fmt"
	"strings"
)

// Model scores the pairs of one Data. Scores and Explain answer for the data as of the last Update, which succeeded.
type Model interface {
	// Update follows the data after Data.Apply. The sides may have gained slots even if the delta is empty.
	Update(delta Delta) error
	// Scores writes a disease's score for each miRNA slot. Slots that are not live may get any value.
	// It is called concurrently.
	Scores(disease Disease, dst []float64)
	// Explain returns what single curated pairs add to a score. Terms for the same pair are added up.
	Explain(disease Disease, mirna int) []Term
}

// Disease is a row of the matrix, or an isolated disease: one that is in MeSH but not in the matrix.
type Disease struct {
	Name string
	Slot int // -1 if isolated
}

// Isolated reports whether the disease is outside the matrix.
func (d Disease) Isolated() bool { return d.Slot < 0 }

// Term is the part of a score that is owed to one curated pair, which shares the scored pair's disease or miRNA.
type Term struct {
	Disease, MiRNA    int
	Similarity, Value float64
}

// Unmoved reports whether a delta is sure to leave all of a model's scores as they are.
func Unmoved(m Model, delta Delta) bool {
	switch m.(type) {
	case *rls, *nsim, popularity: // these see pairs, not papers
		return !delta.Refit && len(delta.Flips) == 0
	default:
		return !delta.Refit && !delta.Evidence
	}
}

var models = []struct {
	name  string
	build func(*Data) Model
}{
	{"blend", func(d *Data) Model { return newBlend(d) }},
	{"rls", func(d *Data) Model { return newRLS(d) }},
	{"nsim", func(d *Data) Model { return newNSIM(d) }},
	{"rls-paper", func(d *Data) Model { return newRLSPaper(d) }},
	{"sscmda", func(d *Data) Model { return newSSCMDA(d) }},
	{"popularity", func(d *Data) Model { return popularity{d} }},
}

// Names returns the names of the models.
func Names() []string {
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.name
	}
	return names
}

// Check returns an error unless a model has this name.
func Check(name string) error {
	_, err := builder(name)
	return err
}

// New returns a model of the data. Its first Update must have Delta.Refit set.
func New(name string, data *Data) (Model, error) {
	build, err := builder(name)
	if err != nil {
		return nil, err
	}
	return build(data), nil
}

func builder(name string) (func(*Data) Model, error) {
	for _, m := range models {
		if m.name == name {
			return m.build, nil
		}
	}
	return nil, fmt.Errorf("unknown model %q: the models are %s", name, strings.Join(Names(), ", "))
}
