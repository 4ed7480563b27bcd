package rollout

import (
	"net/http"
	"strings"

	"github.com/botmux/botmux/internal/transcript"
)

// providerCodes are for the errors that Codex names clearly enough.
var providerCodes = map[ErrorCode]transcript.ErrorCode{
	CodeUsageLimit:                      transcript.CodeRateLimited,
	CodeRateLimit:                       transcript.CodeRateLimited,
	CodeUnauthorized:                    transcript.CodeAuthentication,
	"bad_request":                       transcript.CodeInvalidRequest,
	"context_window_exceeded":           transcript.CodeInvalidRequest,
	"internal_server_error":             transcript.CodeServer,
	"server_overloaded":                 transcript.CodeServer,
	"http_connection_failed":            transcript.CodeServer,
	"response_stream_connection_failed": transcript.CodeServer,
	"response_stream_disconnected":      transcript.CodeServer,
	"response_too_many_failed_attempts": transcript.CodeServer,
}

// IsServerTrouble reports whether the provider, or the way to it, has failed. Another try may get past that.
func (c ErrorCode) IsServerTrouble() bool { return providerCodes[c] == transcript.CodeServer }

// ProviderCode names the kind of error that has ended the turn, as it is named for any agent. It is empty if none has.
func (t *Turn) ProviderCode() transcript.ErrorCode {
	status := t.Failure.Status
	code, isNamed := providerCodes[t.Failure.Code]
	switch {
	case t.Failure.Code == "":
		return ""
	case status == http.StatusTooManyRequests:
		return transcript.CodeRateLimited
	case status == http.StatusUnauthorized, status == http.StatusProxyAuthRequired:
		return transcript.CodeAuthentication
	case status == http.StatusForbidden:
		return transcript.CodePermission
	case status >= http.StatusInternalServerError:
		return transcript.CodeServer
	case status >= http.StatusBadRequest:
		return transcript.CodeInvalidRequest
	case isNamed:
		return code
	// Codex calls these two "other".
	case strings.Contains(t.Text, "invalid_request_error"):
		return transcript.CodeInvalidRequest
	case strings.HasPrefix(t.Text, "stream disconnected"):
		return transcript.CodeServer
	}
	return transcript.CodeUnknown
}
