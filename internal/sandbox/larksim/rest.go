package larksim

import (
	"cmp"
	"io"
	"maps"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// request is a REST request whose body has been read.
type request struct {
	http *http.Request
	body []byte
}

func (r request) query(name string) string  { return r.http.URL.Query().Get(name) }
func (r request) messageID() chat.MessageID { return chat.MessageID(r.http.PathValue("id")) }

// response is the answer to a REST request: a file, or else JSON.
type response struct {
	status int // 200 if zero
	code   int
	msg    string
	wait   time.Duration
	fields object // the JSON fields beside code and msg
	file   *File
}

func success(data object) response { return response{msg: "success", fields: object{"data": data}} }

func refuse(code int, msg string) response {
	return response{status: http.StatusBadRequest, code: code, msg: msg}
}

func (resp response) refused() bool { return resp.code != 0 }

// routes serves the open endpoints to anyone, and the guarded ones only with a token and a scope.
func (s *Sim) routes() http.Handler {
	mux := http.NewServeMux()
	open := func(pattern string, api API, handle func(request) response) {
		mux.Handle(pattern, s.endpoint(api, handle))
	}
	guarded := func(pattern string, api API, scope string, handle func(request) response) {
		open(pattern, api, func(r request) response {
			if refusal := s.authorize(r, api, scope); refusal.refused() {
				return refusal
			}
			return handle(r)
		})
	}
	mux.HandleFunc("GET /ws", s.serveSocket)
	open("POST /callback/ws/endpoint", APIBootstrap, s.bootstrap)
	open("POST /oauth/v1/app/registration", APIRegister, s.register)
	open("POST /open-apis/auth/v3/tenant_access_token/internal", APIToken, s.issueToken)
	guarded("GET /open-apis/bot/v3/info", APIBot, "", botInfo)
	guarded("GET /open-apis/application/v6/scopes", APIScopes, "", s.listScopes)
	guarded("POST /open-apis/im/v1/messages", APISend, scopeSend, s.send)
	guarded("POST /open-apis/im/v1/messages/{id}/reply", APISend, scopeSend, s.send)
	guarded("PATCH /open-apis/im/v1/messages/{id}", APIPatch, scopeSend, s.patch)
	guarded("POST /open-apis/im/v1/messages/{id}/reactions", APIReact, scopeReact, s.react)
	guarded("DELETE /open-apis/im/v1/messages/{id}/reactions/{reaction}", APIUnreact, scopeReact, s.unreact)
	guarded("GET /open-apis/im/v1/messages", APIList, scopeRead, s.list)
	guarded("GET /open-apis/im/v1/messages/{id}", APIGet, scopeRead, s.get)
	guarded("GET /open-apis/im/v1/messages/{id}/resources/{key}", APIDownload, scopeRead, s.download)
	guarded("POST /open-apis/im/v1/images", APIUpload, scopeUpload, s.uploadImage)
	guarded("POST /open-apis/im/v1/files", APIUpload, scopeUpload, s.uploadFile)
	return mux
}

// endpoint logs a call, applies its fault, and runs handle under the lock.
func (s *Sim) endpoint(api API, handle func(request) response) http.HandlerFunc {
	return func(w http.ResponseWriter, raw *http.Request) {
		body, err := io.ReadAll(raw.Body)
		if err != nil {
			return // The caller went away in the middle of its request.
		}
		r := request{http: raw, body: body}
		index, fault := s.recordCall(api, r)
		s.hold(fault.Before)
		var resp response
		s.update(func() {
			if fault.Status != 0 || fault.Code != 0 {
				resp = fault.refusal()
			} else {
				resp = handle(r)
			}
			resp.status = cmp.Or(resp.status, http.StatusOK)
			call := &s.calls[index]
			call.Done = true
			call.Status = resp.status
			call.Code = resp.code
		})
		s.hold(fault.After)
		if fault.Lose {
			panic(http.ErrAbortHandler)
		}
		resp.write(w)
	}
}

func (f Fault) refusal() response {
	return response{status: cmp.Or(f.Status, http.StatusBadRequest), code: f.Code, msg: "injected fault", wait: f.Wait}
}

// recordCall adds a call to s.calls, and returns its index there and the fault that it is to meet.
func (s *Sim) recordCall(api API, r request) (index int, fault Fault) {
	call := Call{API: api, At: time.Now(), Message: r.messageID()}
	if api == APISend || api == APIPatch {
		message := r.message()
		call.Body = message.body()
		call.UUID = message.UUID
	}
	var decide func(Call) Fault
	s.update(func() {
		index = len(s.calls)
		s.calls = append(s.calls, call)
		s.counts[api]++
		if s.down {
			fault.Status = http.StatusServiceUnavailable
		} else {
			decide = s.intercept
		}
	})
	if decide != nil {
		fault = decide(call)
	}
	return index, fault
}

// hold waits until the channel is closed, if there is one, or until the Sim is.
func (s *Sim) hold(until <-chan struct{}) {
	if until != nil {
		select {
		case <-until:
		case <-s.closed:
		}
	}
}

func (resp response) write(w http.ResponseWriter) {
	if resp.wait > 0 {
		w.Header().Set("x-ogw-ratelimit-reset", strconv.Itoa(int(math.Ceil(resp.wait.Seconds()))))
	}
	switch {
	case resp.file != nil:
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(resp.file.Data) // The caller may stop reading.
	case resp.status != http.StatusOK && resp.code == 0:
		http.Error(w, http.StatusText(resp.status), resp.status)
	default:
		body := object{"code": resp.code, "msg": resp.msg}
		maps.Copy(body, resp.fields)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(resp.status)
		_, _ = io.WriteString(w, encode(body))
	}
}

// Lark's limits on the calls of one app to one API.
const (
	apiCallsPerSecond = 50
	apiCallsPerMinute = 1000
)

// authorize checks the token, the scope and the API's rate limits. It returns a refusal if one of them fails.
func (s *Sim) authorize(r request, api API, scope string) response {
	token := strings.TrimPrefix(r.http.Header.Get("Authorization"), "Bearer ")
	if !s.tokens[token].After(s.now()) {
		return refuse(codeBadToken, "Invalid access token for authorization.")
	}
	if !s.granted(scope) {
		return refuse(codeScopeMissing, "Access denied. One of the following scopes is required: ["+scope+"].")
	}
	wait := s.throttle("second "+string(api), apiCallsPerSecond, time.Second)
	if wait == 0 {
		wait = s.throttle("minute "+string(api), apiCallsPerMinute, time.Minute)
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

// throttle counts a call against a limit and returns 0. If the limit is reached, it returns how long to wait instead.
func (s *Sim) throttle(key string, limit int, per time.Duration) time.Duration {
	if s.opts.NoRateLimits {
		return 0
	}
	recent := s.rates[key]
	now := s.now()
	if len(recent) == limit {
		if wait := recent[0].Add(per).Sub(now); wait > 0 {
			return wait
		}
		recent = recent[1:]
	}
	s.rates[key] = append(recent, now)
	return 0
}
