// Package alert decides who is told what. It is a fold over subscriptions and complete revisions, with no I/O and no
// clock, so that the same inputs give the same alerts after any restart.
package alert

import (
	"iter"
	"maps"
	"slices"

	"mirwatch/internal/event"
)

// Book holds the subscriptions, and what each remembers of its candidates.
type Book struct {
	subscriptions map[string]*subscription
	models        map[string]*audience
	marks         map[candidate]map[string]event.Mark // then by subscription ID
}

type candidate struct{ diseaseID, mirna string }

type subscription struct {
	event.Subscription
	inSubtree map[string]bool // by disease name; remembered because MeSH is asked for every list of every revision
}

// audience is the subscriptions to one model.
type audience struct {
	named map[string][]*subscription // by disease ID
	broad []*subscription            // those that watch all diseases or a subtree
}

// NewBook returns a book with no subscriptions.
func NewBook() *Book {
	return &Book{map[string]*subscription{}, map[string]*audience{}, map[candidate]map[string]event.Mark{}}
}

// Put adds, replaces or deletes a subscription, and reports whether the set of diseases that any subscription names changed.
func (b *Book) Put(next event.Subscription) (watchListChanged bool) {
	old := b.subscriptions[next.ID]
	if delete(b.subscriptions, next.ID); !next.Deleted {
		s := &subscription{next, map[string]bool{}}
		b.subscriptions[s.ID] = s
		a := b.audience(s.Model)
		for _, d := range s.Diseases {
			watchListChanged = watchListChanged || len(a.named[d.ID]) == 0
			a.named[d.ID] = append(a.named[d.ID], s)
		}
		if s.All || len(s.Subtrees) > 0 {
			a.broad = append(a.broad, s)
		}
	}
	if old != nil {
		a, isOld := b.audience(old.Model), func(s *subscription) bool { return s == old }
		for _, d := range old.Diseases {
			if a.named[d.ID] = slices.DeleteFunc(a.named[d.ID], isOld); len(a.named[d.ID]) == 0 {
				delete(a.named, d.ID)
				watchListChanged = true
			}
		}
		a.broad = slices.DeleteFunc(a.broad, isOld)
	}
	return watchListChanged
}

func (b *Book) audience(model string) *audience {
	if b.models[model] == nil {
		b.models[model] = &audience{named: map[string][]*subscription{}}
	}
	return b.models[model]
}

// Get returns a subscription.
func (b *Book) Get(id string) (event.Subscription, bool) {
	if s := b.subscriptions[id]; s != nil {
		return s.Subscription, true
	}
	return event.Subscription{}, false
}

// Len returns the number of subscriptions.
func (b *Book) Len() int { return len(b.subscriptions) }

// All yields the subscriptions in no particular order.
func (b *Book) All() iter.Seq[*event.Subscription] {
	return func(yield func(*event.Subscription) bool) {
		for _, s := range b.subscriptions {
			if !yield(&s.Subscription) {
				return
			}
		}
	}
}

// MayWatch reports whether any subscription could care about a disease's list.
func (b *Book) MayWatch(model, diseaseID string) bool {
	a := b.audience(model)
	return len(a.broad)+len(a.named[diseaseID]) > 0
}

// WatchList returns the diseases that a model's subscriptions name.
func (b *Book) WatchList(model string) event.WatchList {
	return event.WatchList{Model: model, Diseases: slices.Sorted(maps.Keys(b.audience(model).named))}
}

// SetMark stores a mark, or forgets one that holds nothing.
func (b *Book) SetMark(m event.Mark) {
	key := candidate{m.DiseaseID, m.MiRNA}
	if m.HeldSince == 0 && m.Announced == 0 {
		if delete(b.marks[key], m.Subscription); len(b.marks[key]) == 0 {
			delete(b.marks, key)
		}
		return
	}
	if b.marks[key] == nil {
		b.marks[key] = map[string]event.Mark{}
	}
	b.marks[key][m.Subscription] = m
}

func (b *Book) mark(s *subscription, diseaseID, mirna string) event.Mark {
	m := b.marks[candidate{diseaseID, mirna}][s.ID]
	m.Subscription, m.DiseaseID, m.MiRNA = s.ID, diseaseID, mirna
	return m
}

// Release ends the holds on candidates that a subscription may stop watching with a change, and returns the changed marks.
// It would not see them fall below the margin, so a hold would silence a true entry once it watches them again.
func (b *Book) Release(next event.Subscription) (changed []event.Mark) {
	old, s := b.subscriptions[next.ID], &subscription{Subscription: next}
	if old == nil || next.Deleted {
		return nil
	}
	for key, marks := range b.marks {
		m := marks[s.ID]
		if m.HeldSince == 0 {
			continue
		}
		sameSubtree := !old.All && !old.names(key.diseaseID) && slices.Equal(old.Subtrees, s.Subtrees)
		if !s.wants(key.mirna) || !s.All && !s.names(key.diseaseID) && !sameSubtree {
			m.HeldSince = 0
			b.SetMark(m)
			changed = append(changed, m)
		}
	}
	return changed
}

// Marks forgets the marks of deleted subscriptions, and returns the others.
func (b *Book) Marks() (all []event.Mark) {
	for key, marks := range b.marks {
		for id, m := range marks {
			if b.subscriptions[id] == nil {
				b.SetMark(event.Mark{Subscription: id, DiseaseID: key.diseaseID, MiRNA: key.mirna})
			} else {
				all = append(all, m)
			}
		}
	}
	return all
}
