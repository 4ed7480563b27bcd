package transcript

import (
	"regexp"
	"strings"
	"time"
)

// ErrorCode names the kind of an API error, whoever the provider is.
type ErrorCode string

// The error codes.
const (
	CodeRateLimited    ErrorCode = "provider_rate_limited"
	CodeAuthentication ErrorCode = "provider_authentication_failed"
	CodePermission     ErrorCode = "provider_permission_denied"
	CodeInvalidRequest ErrorCode = "provider_invalid_request"
	CodeCancelled      ErrorCode = "provider_cancelled"
	CodeUnexpectedEOF  ErrorCode = "provider_unexpected_eof"
	CodeServer         ErrorCode = "provider_server_error"
	CodeUnknown        ErrorCode = "provider_unknown_error"
)

// Retryable reports whether asking Claude to go on may help. An unknown error is not retried.
func (c ErrorCode) Retryable() bool { return c == CodeServer || c == CodeUnexpectedEOF }

// Failure is what an error record says beside its text.
type Failure struct {
	Code ErrorCode
	// UsageLimit, ResetsAt and LimitType are set only by newer versions of Claude. Older ones give only the text.
	UsageLimit bool
	ResetsAt   time.Time
	LimitType  string
}

// apiError holds the fields of a line that describe an API error.
type apiError struct {
	IsAPIError bool   `json:"isApiErrorMessage"`
	Error      string `json:"error"`
	Status     int    `json:"apiErrorStatus"`
	Detail     string `json:"apiError"`
	Quota      struct {
		ResetsAt float64 `json:"resetsAt"`
		Type     string  `json:"rateLimitType"`
	} `json:"quotaLimits"`
}

// The HTTP statuses that have a code of their own.
const (
	statusUnauthorized      = 401
	statusForbidden         = 403
	statusProxyAuthRequired = 407
	statusTooManyRequests   = 429
)

// maxEpochSeconds bounds a reset time. A larger number is in another unit, and gives a year that cannot be stored.
const maxEpochSeconds = 1e10

// transientText matches the wording of errors that are likely to pass.
var transientText = regexp.MustCompile(`(?i)connection (reset|lost|closed)|ECONNRESET|closed mid-response|` +
	`InternalServerException|(server|temporarily) unavailable|overload`)

func (e apiError) isError() bool {
	return e.IsAPIError || e.Error == "rate_limit" || e.Status == statusTooManyRequests
}

func (e apiError) classify(text string) Failure {
	f := Failure{Code: e.code(text), UsageLimit: e.Detail == "usage_limit_reached", LimitType: e.Quota.Type}
	if e.Quota.ResetsAt > 0 && e.Quota.ResetsAt < maxEpochSeconds {
		f.ResetsAt = time.Unix(int64(e.Quota.ResetsAt), 0).UTC()
	}
	return f
}

func (e apiError) code(text string) ErrorCode {
	name := strings.ToLower(strings.TrimSpace(e.Error))
	has := func(word string) bool { return strings.Contains(name, word) }
	isClientError := e.Status >= 400 && e.Status < 500
	isServerError := e.Status >= 500 && e.Status < 600
	switch {
	case name == "rate_limit", e.Status == statusTooManyRequests:
		return CodeRateLimited
	case has("auth") && !has("authorization"), e.Status == statusUnauthorized, e.Status == statusProxyAuthRequired:
		return CodeAuthentication
	case has("permission"), has("authorization"), e.Status == statusForbidden:
		return CodePermission
	case has("invalid"), has("terms"), isClientError:
		return CodeInvalidRequest
	case has("cancel"):
		return CodeCancelled
	case name == "unknown" && strings.Contains(strings.ToLower(text), "unexpected eof"):
		return CodeUnexpectedEOF
	case name == "server_error", isServerError, transientText.MatchString(text):
		return CodeServer
	}
	return CodeUnknown
}
