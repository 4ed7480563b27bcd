package larksim

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"time"
)

// gateway stands before every REST endpoint. It records calls, gives them their faults, and checks their tokens.
type gateway struct {
	world   *world
	app     *app
	limiter *limiter

	calls     []Call
	counts    map[API]int
	intercept func(Call) Fault
}

// endpoint logs a call, applies its fault, and runs handle under the lock.
func (g *gateway) endpoint(api API, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, raw *http.Request) {
		body, err := io.ReadAll(raw.Body)
		if err != nil {
			return // The caller went away in the middle of its request.
		}
		r := request{http: raw, body: body}
		index, fault := g.recordCall(api, r)
		g.hold(fault.Before)
		var resp response
		g.world.update(func() {
			if fault.Status != 0 || fault.Code != 0 {
				resp = fault.refusal()
			} else {
				resp = handle(r)
			}
			resp.status = cmp.Or(resp.status, http.StatusOK)
			call := &g.calls[index]
			call.Done = true
			call.Status = resp.status
			call.Code = resp.code
		})
		g.hold(fault.After)
		if fault.Lose {
			panic(http.ErrAbortHandler)
		}
		resp.write(w)
	}
}

func (f Fault) refusal() response {
	return response{status: cmp.Or(f.Status, http.StatusBadRequest), code: f.Code, msg: cmp.Or(f.Msg, "injected fault"), wait: f.Wait}
}

// recordCall adds a call to g.calls, and returns its index there and the fault that it is to meet.
func (g *gateway) recordCall(api API, r request) (index int, fault Fault) {
	call := Call{API: api, At: time.Now(), Message: r.messageID()}
	if api == APISend || api == APIPatch {
		message := r.message()
		call.Body = message.body()
		call.UUID = message.UUID
	}
	var decide func(Call) Fault
	g.world.update(func() {
		index = len(g.calls)
		g.calls = append(g.calls, call)
		g.counts[api]++
		if g.world.down {
			fault.Status = http.StatusServiceUnavailable
		} else {
			decide = g.intercept
		}
	})
	if decide != nil {
		fault = decide(call)
	}
	return index, fault
}

// hold waits until the channel is closed, if there is one, or until the Sim is.
func (g *gateway) hold(until <-chan struct{}) {
	if until != nil {
		select {
		case <-until:
		case <-g.world.closed:
		}
	}
}

// Lark's limits on the calls of one app to one API.
const (
	apiCallsPerSecond = 50
	apiCallsPerMinute = 1000
)

// guard lets only authorized calls through to handle.
func (g *gateway) guard(api API, scope string, handle handler) handler {
	return func(r request) response {
		if refusal := g.authorize(r, api, scope); refusal.refused() {
			return refusal
		}
		return handle(r)
	}
}

// authorize checks the token, the scope and the API's rate limits. It returns a refusal if one of them fails.
func (g *gateway) authorize(r request, api API, scope string) response {
	token := strings.TrimPrefix(r.http.Header.Get("Authorization"), "Bearer ")
	if !g.app.isValid(token) {
		return refuse(codeBadToken, "Invalid access token for authorization.")
	}
	if !g.app.granted(scope) {
		return refuse(codeScopeMissing, "Access denied. One of the following scopes is required: ["+scope+"].")
	}
	wait := g.limiter.throttle("second "+string(api), apiCallsPerSecond, time.Second)
	if wait == 0 {
		wait = g.limiter.throttle("minute "+string(api), apiCallsPerMinute, time.Minute)
	}
	if wait > 0 {
		return response{
			status: http.StatusTooManyRequests,
			code:   codeAppRateLimit,
			msg:    "request trigger frequency limit",
			wait:   wait,
		}
	}
	return response{}
}
