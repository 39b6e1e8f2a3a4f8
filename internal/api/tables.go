package api

import (
	"io"

	"mirwatch/internal/ledger"
	"mirwatch/internal/table"
)

// WriteTable writes the pairs as TSV, CSV or JSON.
func (p Pairs) WriteTable(w io.Writer, format string) error {
	return WriteTable(w, format, []string{"disease", "rank", "mirna", "score"}, p.Candidates, func(c Pair) []any {
		return []any{c.Disease, c.Rank, c.MiRNA, c.Score}
	})
}

// WriteTable writes the evidence in a form that imports to the same state.
func (a AllEvidence) WriteTable(w io.Writer, format string) error {
	header := []string{"mirna", "disease", "pmid", "evidence", "description", "curator", "time", "submitted_by"}
	return WriteTable(w, format, header, a.Evidence, func(n ledger.Note) []any {
		return []any{n.MiRNA, n.Disease, n.PMID.String(), n.Evidence, n.Description, n.Curator, n.Time, n.SubmittedBy}
	})
}

// WriteTable writes one row for each item.
func WriteTable[T any](w io.Writer, format string, header []string, items []T, cells func(T) []any) error {
	return table.Write(w, format, header, func(yield func([]any) bool) {
		for _, item := range items {
			if !yield(cells(item)) {
				return
			}
		}
	})
}
