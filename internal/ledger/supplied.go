package ledger

import "mirwatch/internal/model"

// KnowledgeWith is Knowledge with the similarity matrices of supplied. Their labels resolve as typed names do, so
// that they meet the evidence; a label that resolves to nothing stays as it is.
func (l *Ledger) KnowledgeWith(supplied model.Knowledge) model.Knowledge {
	k := l.Knowledge()
	for i, table := range supplied.DiseaseSimilarity {
		k.DiseaseSimilarity[i] = table.Renamed(func(label string) string {
			if name, ok := l.findDisease(label); ok {
				return name
			}
			return label
		})
	}
	k.MiRNASimilarity = supplied.MiRNASimilarity.Renamed(func(label string) string {
		if name, err := l.FindMiRNA(label); err == nil {
			return name
		}
		return label
	})
	return k
}
