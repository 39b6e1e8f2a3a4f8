// Package fetch downloads HMDD, MeSH and miRBase from their publishers.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"mirwatch/internal/table"
	"mirwatch/internal/vocab"
)

// The publishers' addresses.
const (
	DefaultHMDD    = "http://www.cuilab.cn/static/hmdd3/data/alldata_v4.txt"
	DefaultMeSH    = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc2026.gz"
	DefaultMiRBase = "https://www.mirbase.org/download/hsa.gff3"
)

// maxBytes is above the largest file, MeSH's descriptors without gzip.
const maxBytes = 1 << 30

// Options configures Run. The addresses default to the publishers'.
type Options struct {
	Dir     string // created if need be; the current directory by default
	HMDD    string
	MeSH    []string
	MiRBase []string
	// Patience is how long a server may send nothing; a minute by default.
	Patience time.Duration
	// Progress, if set, returns a writer that is given a file's bytes as they arrive. The size is -1 when unknown.
	Progress func(name string, size int64) io.Writer
	// Out receives the publishers' terms, the files saved and the command to run next.
	Out io.Writer
}

// dataset is what one publisher provides.
type dataset struct {
	name, flag, terms string
	addresses         []string
	check             func(io.Reader) (summary string, err error)
}

func (o Options) datasets() []dataset {
	orDefault := func(addresses []string, fallback string) []string {
		if len(addresses) == 0 {
			return []string{fallback}
		}
		return addresses
	}
	return []dataset{
		{
			"HMDD", "--load", "curated by the Cui lab, and free for academic use only: http://www.cuilab.cn/hmdd",
			[]string{cmp.Or(o.HMDD, DefaultHMDD)}, checkAssociations,
		},
		{
			"MeSH", "--mesh", "courtesy of the U.S. National Library of Medicine, under its terms: " +
				"https://www.nlm.nih.gov/databases/download/terms_and_conditions_mesh.html",
			orDefault(o.MeSH, DefaultMeSH), checkVocabulary(vocab.ReadMeSH),
		},
		{
			"miRBase", "--mirbase", "in the public domain; please cite it: https://www.mirbase.org",
			orDefault(o.MiRBase, DefaultMiRBase), checkVocabulary(vocab.ReadMiRBase),
		},
	}
}

func checkAssociations(r io.Reader) (string, error) {
	rows, err := table.Read(r, table.Options{})
	if err == nil && len(rows) == 0 {
		err = errors.New("it has no rows")
	}
	return fmt.Sprintf("%d rows", len(rows)), err
}

func checkVocabulary(read func(io.Reader) (vocab.Source, error)) func(io.Reader) (string, error) {
	return func(r io.Reader) (string, error) {
		source, err := read(r)
		if err == nil && len(source.Terms) == 0 {
			err = errors.New("it has no diseases")
		}
		return fmt.Sprintf("%d entries", len(source.Terms)), err
	}
}

// Run downloads each file into o.Dir. A file takes the place of an earlier copy only once it is complete and can be
// read. One publisher's failure does not stop the others' downloads.
func Run(ctx context.Context, o Options) error {
	o.Dir, o.Patience, o.Out = cmp.Or(o.Dir, "."), cmp.Or(o.Patience, time.Minute), cmp.Or(o.Out, io.Discard)
	if err := os.MkdirAll(o.Dir, 0o755); err != nil {
		return err
	}
	command := "mirwatch serve"
	var failures []error
	taken := map[string]bool{}
	for _, d := range o.datasets() {
		fmt.Fprintf(o.Out, "%s is %s\n", d.name, d.terms)
		for _, address := range d.addresses {
			source, err := url.Parse(address)
			if err != nil || source.Scheme != "http" && source.Scheme != "https" {
				failures = append(failures, fmt.Errorf("%s: the address must start with http:// or https://", d.name))
				continue
			}
			target := filepath.Join(o.Dir, fileName(source, d.name, taken))
			summary, err := o.save(ctx, source, target, d.check)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s from %s: %w", d.name, source.Redacted(), err))
				continue
			}
			fmt.Fprintf(o.Out, "  saved %s (%s)\n", target, summary)
			command += " " + d.flag + " " + shellQuote(target)
		}
	}
	if failures != nil {
		return errors.Join(failures...)
	}
	_, err := fmt.Fprintf(o.Out, "\nNext, run:\n  %s\n", command)
	return err
}

var plainName = regexp.MustCompile(`^\w[\w.-]{0,100}$`)

// fileName keeps the publisher's name for a file, where that is plain and no other download has it.
func fileName(source *url.URL, dataset string, taken map[string]bool) string {
	name := path.Base(source.Path)
	for n := 1; !plainName.MatchString(name) || taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", strings.ToLower(dataset), n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

func (o Options) save(ctx context.Context, source *url.URL, target string, check func(io.Reader) (string, error)) (string, error) {
	part, err := os.CreateTemp(o.Dir, "."+filepath.Base(target)+".*.part")
	if err != nil {
		return "", err
	}
	defer os.Remove(part.Name())
	defer part.Close()
	if err := o.download(ctx, source, filepath.Base(target), part); err != nil {
		return "", err
	}
	summary, err := check(io.NewSectionReader(part, 0, maxBytes))
	if err != nil {
		return "", fmt.Errorf("the server sent something else than the expected file: %w", err)
	}
	if err := errors.Join(part.Chmod(0o644), part.Sync(), part.Close()); err != nil {
		return "", err
	}
	return summary, os.Rename(part.Name(), target)
}

var errTooLarge = fmt.Errorf("the file is over %d MiB", maxBytes>>20)

func (o Options) download(ctx context.Context, source *url.URL, name string, into io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	dog := watchdog{o.Patience, time.AfterFunc(o.Patience, func() {
		cancel(fmt.Errorf("the server sent nothing for %s", o.Patience))
	})}
	defer dog.timer.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "mirwatch")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), errors.Unwrap(err), err) // The caller names the address.
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("the server answered %d %s; if the file has moved, give its new address",
			response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > maxBytes:
		return errTooLarge
	case o.Progress != nil:
		into = io.MultiWriter(into, cmp.Or(o.Progress(name, response.ContentLength), io.Discard))
	}
	size, err := io.Copy(io.MultiWriter(into, dog), io.LimitReader(response.Body, maxBytes+1))
	if size > maxBytes {
		return errTooLarge
	}
	return cmp.Or(context.Cause(ctx), err)
}

// watchdog puts its timer back whenever bytes arrive, so a slow download may take as long as it needs.
type watchdog struct {
	patience time.Duration
	timer    *time.Timer
}

func (w watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.patience)
	return len(p), nil
}

var shellSafe = regexp.MustCompile(`^[\w./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
