package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"mirwatch/internal/api"
	"mirwatch/internal/event"
)

const maxAddressLength = 254

// Mailer sends mail through the operator's SMTP server.
type Mailer struct {
	client *mail.Client
	from   *netmail.Address
}

// NewMailer reads a server's URL: smtp:// for STARTTLS, smtps:// for TLS from the start, smtp+plain:// for none.
// Its errors do not quote the URL, which may hold a password.
func NewMailer(server, from string) (*Mailer, error) {
	sender, err := netmail.ParseAddress(from)
	if err != nil {
		return nil, fmt.Errorf("the sender %q is not a mail address", from)
	}
	errForm := errors.New("the SMTP server must be given as smtp://, smtps:// or smtp+plain://[USER:PASSWORD@]HOST[:PORT], with special characters in the password percent-encoded")
	u, err := url.Parse(server)
	if err != nil || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery+u.Fragment != "" {
		return nil, errForm
	}
	port, known := map[string]string{"smtp": "587", "smtps": "465", "smtp+plain": "25"}[u.Scheme]
	number, err := strconv.Atoi(cmp.Or(u.Port(), port))
	if !known || err != nil {
		return nil, errForm
	}
	options := []mail.Option{mail.WithPort(number), mail.WithTimeout(attemptTimeout), mail.WithoutNoop(), mail.WithoutRset()}
	auth := mail.SMTPAuthAutoDiscover
	if local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback(); u.Scheme == "smtps" {
		options = append(options, mail.WithSSL())
	} else if local || u.Scheme == "smtp+plain" { // a local server seldom has a certificate for its loopback address
		options, auth = append(options, mail.WithTLSPolicy(mail.NoTLS)), mail.SMTPAuthPlainNoEnc
	}
	if u.User != nil {
		password, _ := u.User.Password()
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(u.User.Username()), mail.WithPassword(password))
	}
	client, err := mail.NewClient(u.Hostname(), options...)
	return &Mailer{client, sender}, err
}

// Address returns the one address in what someone typed, with its domain in lower case.
func Address(typed string) (string, error) {
	parsed, err := netmail.ParseAddress(strings.TrimPrefix(strings.TrimSpace(typed), "mailto:"))
	if err == nil { // a quoted local part would lose its quotes, and mean something else
		parsed, err = netmail.ParseAddress(parsed.Address)
	}
	if err != nil || len(parsed.Address) > maxAddressLength {
		return "", fmt.Errorf("%.80q is not one mail address", typed)
	}
	local, domain, _ := strings.Cut(parsed.Address, "@")
	return local + "@" + strings.ToLower(domain), nil
}

// Ask sends the request to confirm an address. It holds no text of the subscriber's, so it cannot carry a message to
// someone who did not ask for one.
func (m *Mailer) Ask(ctx context.Context, s event.Subscription, publicURL string) *Failure {
	r := s.Routing()
	message := m.message(event.Hash(r.MailKey, strconv.FormatInt(r.Asked, 10)), "Confirm your address for mirwatch alerts")
	message.SetBodyString(mail.TypeTextPlain, render(textTemplates, "confirm", map[string]string{
		"Site": publicURL, "Link": publicURL + api.ConfirmMailPath + "?key=" + r.MailKey,
	}))
	return m.send(ctx, s.Email, message)
}

// Send mails a letter, with one-click unsubscription as in RFC 8058.
func (m *Mailer) Send(ctx context.Context, letter Letter) *Failure {
	s, page := letter.Subscriptions[0], letter.layOut(mailLimits)
	page.Unsubscribe = letter.PublicURL + api.StopMailPath + "?key=" + s.Routing().MailKey
	message := m.message(letter.id(), "[mirwatch] "+page.Headline)
	message.SetGenHeaderPreformatted(mail.HeaderListUnsubscribe, "<"+page.Unsubscribe+">")
	message.SetListUnsubscribePost()
	message.SetBodyString(mail.TypeTextPlain, render(textTemplates, "mail", page))
	message.AddAlternativeString(mail.TypeTextHTML, render(htmlTemplates, "mail", page))
	return m.send(ctx, s.Email, message)
}

// message starts a mail whose Message-ID is the same at every attempt, so that mailboxes can drop a repeat.
func (m *Mailer) message(id, subject string) *mail.Msg {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	message.FromMailAddress(m.from)
	message.Subject(subject)
	message.SetMessageIDWithValue(id + m.from.Address[strings.LastIndex(m.from.Address, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	return message
}

func (m *Mailer) send(ctx context.Context, to string, message *mail.Msg) *Failure {
	message.ToMailAddress(&netmail.Address{Address: to})
	ctx, cancel := context.WithTimeout(ctx, 2*attemptTimeout)
	defer cancel()
	session, err := m.client.DialToSMTPClientWithContext(ctx)
	if err != nil { // no recipient has been named yet
		return &Failure{Reason: fmt.Sprintf("no session with the SMTP server: %.200v", err)}
	}
	defer session.Close()
	defer context.AfterFunc(ctx, func() { session.Text.Close() })()
	if err = m.client.SendWithSMTPClient(session, message); err == nil {
		_ = session.Quit() // the mail has been taken, whatever comes of this
		return nil
	}
	failure := &Failure{Reason: "the SMTP session broke off", Detail: fmt.Sprintf("%.300v", err)}
	if refusal, ok := errors.AsType[*mail.SendError](err); ok && refusal.ErrorCode() != 0 {
		failure.Reason = "SMTP status " + strconv.Itoa(refusal.ErrorCode())
		// A refused sender is the operator's to repair, and says nothing about this message.
		failure.Rejected = refusal.ErrorCode() >= 500 && refusal.Reason != mail.ErrSMTPMailFrom
	}
	return failure
}
