package notifier

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/bus"
	"mirwatch/internal/event"
	"mirwatch/internal/ledger"
	"mirwatch/internal/replica"
)

// Quotas on subscriptions. An administrator is bound by the first alone.
const (
	MaxSubscriptions = 100_000
	MaxPerOwner      = 1000
)

func (n *notifier) subscribe(ctx context.Context, caller access.Caller, r api.SubscribeRequest) (api.Subscription, error) {
	id := event.Hash(caller.Name, cmp.Or(r.Key, event.NewID()))
	return n.edit(ctx, r.Interest, func() (event.Subscription, error) {
		if s, retried := n.book.Get(id); retried {
			return s, errUnchanged
		}
		s := event.Subscription{ID: id, Owner: caller.Name, Created: time.Now().UTC(), Top: api.DefaultTop}
		return s, n.checkQuota(caller)
	})
}

func (n *notifier) change(ctx context.Context, caller access.Caller, r api.ChangeRequest) (api.Subscription, error) {
	return n.edit(ctx, r.Interest, func() (event.Subscription, error) { return n.owned(caller, r.ID) })
}

// errUnchanged ends an edit that has been made before.
var errUnchanged = errors.New("unchanged")

// edit applies an interest to the subscription that find returns, and stores the result.
func (n *notifier) edit(ctx context.Context, interest api.Interest, find func() (event.Subscription, error)) (api.Subscription, error) {
	served, err := n.registry.Models(ctx)
	if err != nil {
		return api.Subscription{}, err
	}
	if _, err := n.Log.Sync(ctx); err != nil {
		return api.Subscription{}, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	old, err := find()
	if errors.Is(err, errUnchanged) {
		return api.Subscription{Subscription: old}, n.broken
	} else if err != nil {
		return api.Subscription{}, err
	}
	next, err := replica.Query(n.Log, func(l *ledger.Ledger) (event.Subscription, error) { return applyInterest(old, interest, l, served) })
	if err != nil {
		return api.Subscription{}, api.Invalid(err)
	}
	return api.Subscription{Subscription: next}, n.store(ctx, old, next)
}

func (n *notifier) unsubscribe(ctx context.Context, caller access.Caller, r api.SubscriptionRef) (api.Subscription, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	old, err := n.owned(caller, r.ID)
	if err != nil {
		return api.Subscription{}, err
	}
	deleted := event.Subscription{ID: old.ID, Version: old.Version + 1, Owner: old.Owner, Created: old.Created, Top: old.Top, Model: old.Model, Deleted: true}
	if err := n.store(ctx, old, deleted); err != nil {
		return api.Subscription{}, err
	}
	n.purge(ctx, event.AlertPrefix+old.ID, n.sequence)
	return api.Subscription{Subscription: deleted}, nil
}

// store puts a subscription in force. The caller holds mu.
func (n *notifier) store(ctx context.Context, old, next event.Subscription) error {
	start, batch := n.sequence+1, bus.Batch{Time: time.Now()}
	bus.Add(&batch, next)
	var replaced []string
	if old.Version > 0 {
		replaced = append(replaced, next.Subject())
	}
	if n.book.Put(next) {
		for _, model := range slices.Compact([]string{cmp.Or(old.Model, next.Model), next.Model}) {
			list := n.book.WatchList(model)
			bus.Add(&batch, list)
			replaced = append(replaced, list.Subject())
		}
	}
	if err := n.commit(ctx, batch, nil); err != nil {
		return api.Errorf(http.StatusServiceUnavailable, "the subscription may not have been stored: %v", err)
	}
	for _, subject := range replaced {
		n.purge(ctx, subject, start)
	}
	return nil
}

func (n *notifier) checkQuota(caller access.Caller) error {
	if n.book.Len() >= MaxSubscriptions {
		return api.Errorf(http.StatusTooManyRequests, "an instance holds at most %d subscriptions", MaxSubscriptions)
	}
	if caller.Role < access.Administrator && len(n.visibleTo(caller)) >= MaxPerOwner {
		return api.Errorf(http.StatusTooManyRequests, "a token holds at most %d subscriptions; one can watch many diseases", MaxPerOwner)
	}
	return nil
}

func mayAccess(caller access.Caller, s *event.Subscription) bool {
	return s.Owner == caller.Name || caller.Role == access.Administrator
}

// owned returns a subscription. Someone else's looks the same as none. The caller holds mu.
func (n *notifier) owned(caller access.Caller, id string) (event.Subscription, error) {
	s, ok := n.book.Get(id)
	if !ok || !mayAccess(caller, &s) {
		return event.Subscription{}, api.Errorf(http.StatusNotFound, "you have no subscription %.60q", id)
	}
	return s, nil
}

func (n *notifier) visibleTo(caller access.Caller) (visible []api.Subscription) {
	for s := range n.book.All() {
		if mayAccess(caller, s) {
			visible = append(visible, api.Subscription{Subscription: *s})
		}
	}
	return visible
}

func (n *notifier) get(_ context.Context, caller access.Caller, r api.SubscriptionRef) (api.Subscription, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	s, err := n.owned(caller, r.ID)
	return api.Subscription{Subscription: s}, err
}

func (n *notifier) list(_ context.Context, caller access.Caller, page api.Page) (api.SubscriptionList, error) {
	n.mu.Lock()
	all := n.visibleTo(caller)
	n.mu.Unlock()
	slices.SortFunc(all, func(a, b api.Subscription) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
	shown, err := api.Cut(all, page)
	return api.SubscriptionList{Total: len(all), Subscriptions: shown}, err
}

func (n *notifier) alerts(ctx context.Context, caller access.Caller, r api.AlertsRequest) (api.AlertPage, error) {
	page := api.AlertPage{Alerts: []event.Alert{}}
	if _, err := n.get(ctx, caller, r.SubscriptionRef); err != nil {
		return page, err
	}
	if r.After == api.Now {
		last, err := n.stream.Last(ctx, event.AlertPrefix+r.ID)
		page.Next = strconv.FormatUint(last.Sequence, 10)
		return page, err
	}
	after, err := strconv.ParseUint(cmp.Or(string(r.After), "0"), 10, 63)
	if err != nil {
		return page, api.Errorf(http.StatusBadRequest, "after must be the next of an earlier page, not %.40q", r.After)
	}
	limit, err := api.Page{Limit: r.Limit}.Size()
	if err != nil {
		return page, err
	}
	collect := each(func(sequence uint64, a event.Alert) { page.Alerts, after = append(page.Alerts, a), sequence })
	err = n.stream.Read(ctx, event.AlertPrefix+r.ID, after, func(m bus.Message) error {
		if err := collect(m); err != nil || len(page.Alerts) < limit {
			return err
		}
		return bus.ErrEnough
	})
	page.Next = strconv.FormatUint(after, 10)
	return page, err
}
