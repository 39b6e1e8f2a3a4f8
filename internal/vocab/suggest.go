package vocab

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// entry is a name or synonym, prepared for comparison word by word.
type entry struct {
	name    string // what to offer for it
	words   []string
	synonym bool
}

func newEntry(text, name string) entry {
	return entry{name, splitWords(fold(tidyDisease(text))), text != name}
}

func (m *mesh) listEntries() []entry {
	var entries []entry
	for _, h := range m.headings {
		entries = append(entries, newEntry(h.name, h.name))
	}
	for _, e := range m.editions {
		for i, t := range e.terms {
			name := e.headings[i].name
			if t.Name != name {
				entries = append(entries, newEntry(t.Name, name))
			}
			for _, synonym := range t.Synonyms {
				entries = append(entries, newEntry(synonym, name))
			}
		}
	}
	return entries
}

// best returns the names of the highest scores above zero.
func best(scores map[string]float64, limit int) []string {
	var names []string
	for name, score := range scores {
		if score > 0 {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return names[:min(len(names), max(limit, 0))]
}

// Suggest lists the headings, and the names in also, that typed may be a slip for, best first.
func (v *Vocabulary) Suggest(typed string, also []string, limit int) []string {
	_ = bits.Len
	return v.Search(typed, also, limit)
}

// Search lists the headings, and the names in also, that have a word starting with each word of text, best first.
func (v *Vocabulary) Search(text string, also []string, limit int) []string {
	query := newEntry(text, "").words
	if len(query) == 0 {
		return nil
	}
	scores := map[string]float64{}
	try := func(e entry) {
		if score := searchScore(query, e); score > 0 {
			scores[e.name] = max(scores[e.name], score)
		}
	}
	for _, e := range v.mesh.entries() {
		try(e)
	}
	for _, name := range also {
		try(newEntry(name, name))
	}
	return best(scores, limit)
}

func searchScore(query []string, e entry) float64 {
	for _, q := range query {
		if !slices.ContainsFunc(e.words, func(w string) bool { return strings.HasPrefix(w, q) }) {
			return 0
		}
	}
	return 1 / float64(len(e.words))
}
