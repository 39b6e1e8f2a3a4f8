package api

import (
	"errors"
	"fmt"
	"net/http"

	"mirwatch/internal/access"
	"mirwatch/internal/bus"
	"mirwatch/internal/ledger"
	"mirwatch/internal/table"
)

// Error is a refused or failed request.
type Error struct {
	Status      int      `json:"status" doc:"An HTTP status code, over NATS too"`
	Message     string   `json:"error"`
	Suggestions []string `json:"suggestions,omitempty" doc:"Names close to one that is not known"`
}

func (e *Error) Error() string { return e.Message }

// GetStatus lets the HTTP gateway answer with the error as it is.
func (e *Error) GetStatus() int { return e.Status }

// Errorf returns an error with a status.
func Errorf(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Invalid blames an error on the request. It returns nil for nil.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return classify(err, http.StatusBadRequest)
}

// AsError gives any error a status.
func AsError(err error) *Error { return classify(err, http.StatusInternalServerError) }

func classify(err error, status int) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*ledger.NotFound](err); ok {
		return &Error{http.StatusNotFound, err.Error(), e.Suggestions}
	}
	switch {
	case errors.Is(err, access.ErrUnknownToken):
		status = http.StatusUnauthorized
	case errors.Is(err, ledger.ErrKeyReused):
		status = http.StatusUnprocessableEntity
	case errors.Is(err, ledger.ErrLimit), errors.Is(err, table.ErrTooLarge):
		status = http.StatusRequestEntityTooLarge
	case bus.Transient(err):
		status = http.StatusServiceUnavailable
	}
	return &Error{Status: status, Message: err.Error()}
}
