// Package table reads the files that curators hand over into rows, and writes tables that are safe to open in a
// spreadsheet. It tells formats and columns by their content, and says so where it cannot.
package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on input, each at least ten times what HMDD needs.
const (
	MaxFileBytes     = 128 << 20
	MaxUnpackedBytes = 256 << 20
	MaxRows          = 1_000_000
	MaxNameLength    = 300    // characters of a miRNA, disease, PMID, curator or time
	MaxTextLength    = 10_000 // characters of an evidence code or description

	maxColumns = 1 << 14      // as in a spreadsheet
	maxLines   = 16 * MaxRows // blank ones, and those of indented JSON, too
)

// ErrTooLarge marks input that is past a limit.
var ErrTooLarge = errors.New("too large")

var errTooManyRows = fmt.Errorf("%w: the file has over %d rows; split it", ErrTooLarge, MaxRows)

// Row is one association as it was typed.
type Row struct {
	Line        int    `json:"line,omitempty"` // where it starts in the file or sheet, from 1
	MiRNA       string `json:"mirna,omitempty"`
	Disease     string `json:"disease,omitempty"`
	PMID        string `json:"pmid,omitempty"`
	Evidence    string `json:"evidence,omitempty"`
	Description string `json:"description,omitempty"`
	Curator     string `json:"curator,omitempty"`
	Time        string `json:"time,omitempty"`
	Problem     string `json:"problem,omitempty"` // why the row could not be read
}

// field is a part of a Row that a column can hold.
type field int

const (
	mirna field = iota
	disease
	pmid
	evidence
	description
	curator
	timestamp
	fieldCount
)

var fieldNames = [fieldCount]string{"mirna", "disease", "pmid", "evidence", "description", "curator", "time"}

func (r *Row) fields() [fieldCount]*string {
	return [...]*string{&r.MiRNA, &r.Disease, &r.PMID, &r.Evidence, &r.Description, &r.Curator, &r.Time}
}

// Check reports a field that is too long or is not UTF-8, and a name that holds control or undecodable characters.
func (r Row) Check() error {
	for f, value := range r.fields() {
		if err := field(f).check(*value); err != nil {
			return err
		}
	}
	return nil
}

// shorten cuts huge fields down to a size that a receipt can carry. They stay over the limit, so that a row which is
// sent again unmended is rejected again.
func (r *Row) shorten() {
	for f, value := range r.fields() {
		if keep := utf8.UTFMax * (field(f).limit() + 2); len(*value) > keep {
			*value = strings.ToValidUTF8((*value)[:keep], "\uFFFD") + "…"
		}
	}
}

func (f field) isText() bool { return f == evidence || f == description }

func (f field) limit() int {
	if f.isText() {
		return MaxTextLength
	}
	return MaxNameLength
}

func (f field) check(value string) error {
	switch limit := f.limit(); {
	case len(value) > limit && utf8.RuneCountInString(value) > limit:
		return fmt.Errorf("%w: the %s is over %d characters long", ErrTooLarge, fieldNames[f], limit)
	case !utf8.ValidString(value):
		return fmt.Errorf("the %s is not valid UTF-8: type it again, and save the file as UTF-8", fieldNames[f])
	case f.isText():
		return nil
	}
	for _, r := range strings.TrimSpace(value) {
		switch {
		case ' ' <= r && r <= '~':
		case r == utf8.RuneError && f != curator:
			return fmt.Errorf("the %s has a character that was lost in saving (�): save the file as UTF-8", fieldNames[f])
		case isBreak(r):
			return fmt.Errorf("the %s has a line break in it: give each row one, on one line", fieldNames[f])
		case unicode.IsControl(r):
			return fmt.Errorf("the %s holds the control character %q", fieldNames[f], r)
		}
	}
	return nil
}

// Options adjusts Read.
type Options struct {
	// Columns settles what a file does not say. It lists the columns in order, with "-" for one to skip
	// ("-,mirna,disease,pmid"), or picks them by header or number ("disease=Condition,pmid=4,time=-"). In a workbook,
	// "sheet=NAME" picks a sheet.
	Columns string
}

// Read reads associations from TSV, CSV, xlsx, JSON Lines or a JSON array, gzipped or not. A row that cannot be read
// is returned with its Problem; an error means that the file as a whole cannot be.
func Read(r io.Reader, o Options) ([]Row, error) {
	choice, err := parseChoice(o.Columns)
	if err != nil {
		return nil, err
	}
	file, err := load(r)
	switch {
	case err != nil:
		return nil, err
	case file.sheets != nil:
		return readWorkbook(file.sheets, choice.sheet, choice.associations)
	case isJSON(file.text):
		return readJSON(file.text, choice, mirna, disease)
	}
	return readDelimited(file.text, choice.associations)
}

// rowList gathers rows up to the limit.
type rowList []Row

func (l *rowList) add(row Row) error {
	if len(*l) == MaxRows {
		return errTooManyRows
	}
	if row.Problem == "" {
		if err := row.Check(); err != nil {
			row.Problem = err.Error()
		}
	}
	if row.Problem != "" {
		row.shorten()
	}
	*l = append(*l, row)
	return nil
}
