package event

import (
	"strconv"
	"time"
)

// The subjects on which the notifier keeps its own state, in the same stream as the alerts.
const (
	NotifierPrefix     = "mirwatch.notifier."
	SubscriptionPrefix = NotifierPrefix + "subscription."
	WatchListPrefix    = NotifierPrefix + "watchlist."
	MarksSubject       = NotifierPrefix + "progress.marks"
	CursorSubject      = NotifierPrefix + "progress.cursor"
)

// Disease names a disease and gives its ID.
type Disease struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Subscription is what someone watches. The last message on its subject is its current state.
type Subscription struct {
	ID       string    `json:"id"`
	Version  int       `json:"version" doc:"Grows with each change"`
	Owner    string    `json:"owner" doc:"Name of the token that made it"`
	Name     string    `json:"name,omitempty"`
	Created  time.Time `json:"created"`
	Diseases []Disease `json:"diseases,omitempty"`
	Subtrees []Disease `json:"subtrees,omitempty" doc:"MeSH headings whose curated descendants are watched, later ones too"`
	All      bool      `json:"all,omitempty" doc:"Every curated disease is watched"`
	MiRNAs   []string  `json:"mirnas,omitempty" doc:"Only these candidates alert"`
	Top      int       `json:"top"`
	Model    string    `json:"model"`
	Revision uint64    `json:"revision" doc:"The top N at this revision is the silent baseline"`
	Paused   bool      `json:"paused"`
	Deleted  bool      `json:"deleted,omitempty"`
}

func (Subscription) Type() string      { return "mirwatch.subscription.v1" }
func (s Subscription) Subject() string { return SubscriptionPrefix + s.ID }
func (s Subscription) EventID() string { return s.ID + "-" + strconv.Itoa(s.Version) }

// WatchList tells a model's scorer which diseases need a list even while they are isolated.
type WatchList struct {
	Model    string   `json:"model"`
	Diseases []string `json:"diseases,omitempty" doc:"Disease IDs"`
}

func (WatchList) Type() string      { return "mirwatch.watchlist.v1" }
func (w WatchList) Subject() string { return WatchListPrefix + w.Model }
func (w WatchList) EventID() string { return w.Model + "-" + Hash(w.Diseases...) }

// Mark is what a subscription remembers of one candidate. A mark with nothing but its key is forgotten.
type Mark struct {
	Subscription string `json:"subscription"`
	DiseaseID    string `json:"disease_id"`
	MiRNA        string `json:"mirna"`
	HeldSince    uint64 `json:"held_since,omitempty" doc:"Revision at which it fell from the top N into the re-arm margin"`
	Announced    int64  `json:"announced,omitempty" doc:"When it first alerted, in Unix milliseconds"`
	Withdrawn    bool   `json:"withdrawn,omitempty"`
}

// Cursor is the last revision of a model whose alerts are all stored.
type Cursor struct {
	Revision uint64 `json:"revision"`
	Sequence uint64 `json:"sequence" doc:"Position of its complete record in the model's stream"`
}

// Progress stores changed marks. Its parts count once the last, which holds the cursors, is stored.
type Progress struct {
	Transaction   string            `json:"transaction"`
	Part          int               `json:"part" minimum:"1"`
	Parts         int               `json:"parts" minimum:"1"`
	Checkpoint    bool              `json:"checkpoint,omitempty" doc:"The marks are all there are, and earlier progress may be dropped"`
	Marks         []Mark            `json:"marks,omitempty"`
	Cursors       map[string]Cursor `json:"cursors,omitempty"`
	Subscriptions int               `json:"subscriptions,omitempty" doc:"How many exist, so that a lost one is noticed"`
}

func (Progress) Type() string      { return "mirwatch.progress.v1" }
func (p Progress) EventID() string { return p.Transaction + "-" + strconv.Itoa(p.Part) }
func (p Progress) Subject() string {
	if p.Part == p.Parts {
		return CursorSubject
	}
	return MarksSubject
}
