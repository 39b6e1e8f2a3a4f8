package access_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"mirwatch/internal/access"
	"mirwatch/internal/api"
	"mirwatch/internal/event"
	"mirwatch/internal/testing/instance"
)

// allowed reports whether the server lets a token do something on a new connection.
func allowed(t *testing.T, u *instance.User, act func(*nats.Conn) error) bool {
	t.Helper()
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	conn, err := nats.Connect(u.NATS, append(access.Credentials(u.Token), quiet)...)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := errors.Join(act(conn), conn.Flush()); err != nil {
		t.Fatal(err)
	}
	return !errors.Is(conn.LastError(), nats.ErrPermissionViolation)
}

func listen(subject string) func(*nats.Conn) error {
	return func(conn *nats.Conn) error {
		_, err := conn.SubscribeSync(subject)
		return err
	}
}

func TestEverySubjectAgainstEveryRole(t *testing.T) {
	t.Parallel()
	in := instance.Start(t)
	stranger := newUser(in, "stranger", access.Subscriber)
	strangers := event.AlertPrefix + stranger.Subscribe(api.Interest{All: new(true)})
	const nobody = access.Administrator + 1

	for role := access.Reader; role <= access.Administrator; role++ {
		u := newUser(in, role.String(), role)
		inbox := access.Inbox(u.Token)
		type rule struct{ listen, publish access.Role } // the least role that may
		rules := map[string]rule{
			"mirwatch.curation.>": {access.Reader, nobody}, "mirwatch.curation.submit": {access.Reader, nobody},
			"mirwatch.ranking.>": {access.Reader, nobody}, "mirwatch.ranking.nsim.glioma": {access.Reader, nobody},
			"mirwatch.revision.*": {access.Reader, nobody}, "mirwatch.revision.nsim": {access.Reader, nobody},
			inbox + ".reply": {access.Reader, nobody}, api.TransferPrefix + inbox + ".body": {access.Reader, nobody},
			api.TransferPrefix + "_INBOX.body": {nobody, access.Reader},
			strangers:                          {access.Administrator, nobody},
			"mirwatch.alert.*":                 {access.Administrator, nobody}, "mirwatch.alert.>": {access.Administrator, nobody},
		}
		for _, spec := range api.Specs {
			rules[spec.Subject] = rule{nobody, access.Reader}
		}
		for _, closed := range []string{
			">", "*.>", "mirwatch.>", "mirwatch.*.*", "mirwatch.transfer.>", "mirwatch.transfer.*.*", "_INBOX.>", "_INBOX.a.b",
			access.Inbox(stranger.Token) + ".>", api.TransferPrefix + access.Inbox(stranger.Token) + ".body",
			"mirwatch-write.>", "mirwatch-write.curation.submit", "mirwatch-write.alert.x",
			"mirwatch.internal.>", api.Rank.Of("nsim").Subject, event.NotifierPrefix + ">", event.SubscriptionPrefix + "x",
			"$JS.API.INFO", "$JS.API.STREAM.DELETE.MIRWATCH_ALERTS", "$JS.API.DIRECT.GET.MIRWATCH_ALERTS", "$JS.EVENT.>",
			"$KV.MIRWATCH_TOKENS.x", "$SRV.PING", "$SYS.REQ.SERVER.PING",
		} {
			rules[closed] = rule{nobody, nobody}
		}
		if role >= access.Subscriber {
			rules[event.AlertPrefix+u.Subscribe(api.Interest{All: new(true)})] = rule{access.Subscriber, nobody}
		}
		for subject, rule := range rules {
			if got := allowed(t, u, listen(subject)); got != (role >= rule.listen) {
				t.Errorf("%s listening on %s: allowed is %t", role, subject, got)
			}
			if got := allowed(t, u, func(conn *nats.Conn) error { return conn.Publish(subject, nil) }); got != (role >= rule.publish) {
				t.Errorf("%s publishing on %s: allowed is %t", role, subject, got)
			}
		}
	}
	for _, token := range []string{"", "wrong"} {
		if conn, err := nats.Connect(in.NATS, nats.Token(token)); !errors.Is(err, nats.ErrAuthorization) {
			conn.Close()
			t.Errorf("connecting with %q: %v", token, err)
		}
	}
}

func TestAnOpenConnectionHearsItsNewSubscriptions(t *testing.T) {
	t.Parallel()
	in := instance.Start(t)
	ana := newUser(in, "ana", access.Subscriber)
	for i := range 20 {
		id := instance.JSON[api.Subscription](ana, "POST", "/v1/subscriptions", `{"all": true}`).ID
		live, err := ana.Conn.SubscribeSync(event.AlertPrefix + id)
		if err := errors.Join(err, ana.Conn.Flush(), ana.Conn.LastError(), in.Conn.Publish(event.AlertPrefix+id, nil)); err != nil {
			t.Fatalf("subscription %d: %v", i, err)
		}
		if _, err := live.NextMsg(time.Minute); err != nil {
			t.Fatal(err)
		}
	}
}

func TestANamedTokenSendsAndFetchesLargeBodies(t *testing.T) {
	t.Parallel()
	in := instance.Start(t)
	rows := make([]api.Row, 400)
	for i := range rows {
		rows[i] = api.Row{MiRNA: "hsa-mir-21", Disease: "Glioma", PMID: api.Text(fmt.Sprint(i + 1)), Description: strings.Repeat("x", 6000)}
	}
	if receipt := instance.Call(newUser(in, "curator", access.Curator), api.Submit, api.Submission{Associations: rows}); receipt.Accepted != len(rows) {
		t.Fatalf("%d rows accepted", receipt.Accepted)
	}
	reader := newUser(in, "reader", access.Reader)
	if all := instance.Call(reader, api.Export, struct{}{}); len(all.Evidence) != len(rows) {
		t.Errorf("%d rows exported", len(all.Evidence))
	}
	_, err := api.Diseases.Call(t.Context(), reader.Client, api.DiseasesRequest{Query: strings.Repeat("x", 2<<20)})
	if api.AsError(err).Status != http.StatusRequestEntityTooLarge {
		t.Errorf("a reader's large request: %v", err)
	}
}

func TestNoCallerChoosesWhereAServicePublishes(t *testing.T) {
	t.Parallel()
	in := instance.Start(t)
	reader := newUser(in, "reader", access.Reader)
	const target = "mirwatch.ranking.nsim.forged"
	heard, err := in.Conn.SubscribeSync(target)
	if err := errors.Join(err, in.Conn.Flush()); err != nil {
		t.Fatal(err)
	}
	for _, m := range []*nats.Msg{
		{Subject: api.GetStatus.Subject, Reply: target},
		{Subject: "$SRV.PING", Reply: target},
		{Subject: api.GetStatus.Subject, Header: nats.Header{"Nats-Trace-Dest": {target}}},
		{Subject: api.GetStatus.Subject, Header: nats.Header{"Mirwatch-Transfer": {target}, "Mirwatch-Length": {"9"}}},
	} {
		if err := reader.Conn.PublishMsg(m); err != nil {
			t.Fatal(err)
		}
	}
	instance.Call(reader, api.GetStatus, struct{}{})
	if m, err := heard.NextMsg(300 * time.Millisecond); err == nil {
		t.Errorf("published for the reader: %s", m.Data)
	}
}
