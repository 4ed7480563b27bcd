package api

import (
	"crypto/sha256"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/operator/web"
)

// callsPerMinute is each caller's rate limit. A caller may use a whole minute's calls at once.
const callsPerMinute = 60

// Keys knows the callers by their keys, and counts their calls. It is safe for concurrent use.
// It looks a key up by its hash, so that the time taken reveals nothing about any key.
type Keys map[[sha256.Size]byte]keyHolder

type keyHolder struct {
	name  string
	calls *rate.Limiter
}

// NewKeys takes the keys of the configuration.
func NewKeys(callers config.Callers) Keys {
	keys := Keys{}
	for _, caller := range callers {
		calls := rate.NewLimiter(rate.Every(time.Minute/callsPerMinute), callsPerMinute)
		keys[sha256.Sum256([]byte(caller.Key))] = keyHolder{name: caller.Name, calls: calls}
	}
	return keys
}

// Identify is a Server's Identify.
func (k Keys) Identify(r *http.Request) (caller string, err error) {
	holder, isKnown := k[sha256.Sum256([]byte(web.BearerToken(r)))]
	if !isKnown {
		const advice = `send "Authorization: Bearer KEY", with a key from [[callers]] in the configuration; http.token only reads`
		return "", request.Refuse(request.Unidentified, advice)
	}
	isWithinLimit := holder.calls.Allow()
	if !isWithinLimit {
		const advice = "%s has made more than %d calls in a minute: slow down, and use ?wait= rather than polling"
		return "", request.Refuse(request.TooMany, advice, holder.name, callsPerMinute)
	}
	return holder.name, nil
}
