package lark

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkapplication "github.com/larksuite/oapi-sdk-go/v3/service/application/v6"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// sdkTypes has what the SDK knows of a call: the builder that has a method for
// each parameter of its query, and the type of its body.
type sdkTypes struct{ builder, body reflect.Type }

func typesOf[Builder, Body any]() sdkTypes {
	return sdkTypes{builder: reflect.TypeFor[*Builder](), body: reflect.TypeFor[Body]()}
}

type nothing struct{}

var sdkCalls = map[string]sdkTypes{
	"POST /callback/ws/endpoint":                           typesOf[nothing, larkws.BootstrapRequest](),
	"POST /open-apis/auth/v3/tenant_access_token/internal": typesOf[nothing, larkcore.SelfBuiltTenantAccessTokenReq](),
	"GET /open-apis/bot/v3/info":                           typesOf[nothing, nothing](),
	"GET /open-apis/application/v6/scopes":                 typesOf[nothing, nothing](),

	"GET /open-apis/application/v6/applications/{app}":                        typesOf[larkapplication.GetApplicationReqBuilder, nothing](),
	"GET /open-apis/application/v6/applications/{app}/app_versions/{version}": typesOf[larkapplication.GetApplicationAppVersionReqBuilder, nothing](),

	"POST /open-apis/im/v1/messages":                             typesOf[larkim.CreateMessageReqBuilder, larkim.CreateMessageReqBody](),
	"POST /open-apis/im/v1/messages/{id}/reply":                  typesOf[larkim.ReplyMessageReqBuilder, larkim.ReplyMessageReqBody](),
	"PATCH /open-apis/im/v1/messages/{id}":                       typesOf[larkim.PatchMessageReqBuilder, larkim.PatchMessageReqBody](),
	"GET /open-apis/im/v1/messages/{id}":                         typesOf[larkim.GetMessageReqBuilder, nothing](),
	"GET /open-apis/im/v1/messages":                              typesOf[larkim.ListMessageReqBuilder, nothing](),
	"GET /open-apis/im/v1/messages/{id}/resources/{key}":         typesOf[larkim.GetMessageResourceReqBuilder, nothing](),
	"POST /open-apis/im/v1/messages/{id}/reactions":              typesOf[larkim.CreateMessageReactionReqBuilder, larkim.CreateMessageReactionReqBody](),
	"DELETE /open-apis/im/v1/messages/{id}/reactions/{reaction}": typesOf[larkim.DeleteMessageReactionReqBuilder, nothing](),
	"POST /open-apis/im/v1/images":                               typesOf[larkim.CreateImageReqBuilder, larkim.CreateImageReqBody](),
	"POST /open-apis/im/v1/files":                                typesOf[larkim.CreateFileReqBuilder, larkim.CreateFileReqBody](),
}

// strictTransport decodes each request with the SDK's types before it passes it on.
type strictTransport struct {
	t     *testing.T
	next  http.RoundTripper
	calls *http.ServeMux

	mu   sync.Mutex
	seen map[string]bool
}

func (s *strictTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	_, pattern := s.calls.Handler(r)
	types, known := sdkCalls[pattern]
	if !known {
		s.t.Errorf("%s %s is no call of the SDK's", r.Method, r.URL.Path)
		return s.next.RoundTrip(r)
	}
	s.mu.Lock()
	s.seen[pattern] = true
	s.mu.Unlock()

	if name := unknownParameter(r.URL.Query(), types.builder); name != "" {
		s.t.Errorf("%s: the SDK has no parameter %s", pattern, name)
	}
	decoder := json.NewDecoder(bytes.NewReader(bodyAsJSON(r)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(reflect.New(types.body).Interface()); err != nil {
		s.t.Errorf("%s: %v", pattern, err)
	}
	return s.next.RoundTrip(r)
}

// unknownParameter returns a parameter, such as page_size, for which the builder has no method, such as PageSize.
func unknownParameter(query url.Values, builder reflect.Type) string {
	methods := slices.Collect(builder.Methods())
	for name := range query {
		setsIt := func(m reflect.Method) bool { return strings.EqualFold(m.Name, strings.ReplaceAll(name, "_", "")) }
		if !slices.ContainsFunc(methods, setsIt) {
			return name
		}
	}
	return ""
}

// bodyAsJSON turns a multipart form into an object, in which a file is null.
func bodyAsJSON(r *http.Request) []byte {
	if r.ContentLength == 0 {
		return []byte("{}")
	}
	body := must(io.ReadAll(must(r.GetBody())))
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if parameters["boundary"] == "" {
		return body
	}
	form := must(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]).ReadForm(int64(len(body))))
	fields := map[string]*string{}
	for name, values := range form.Value {
		fields[name] = &values[0]
	}
	for name := range form.File {
		fields[name] = nil
	}
	return encode(fields)
}

func TestTheSDKsTypesDecodeEveryRequestStrictly(t *testing.T) {
	r := newRig(t, larksim.Options{NoRateLimits: true})
	strict := &strictTransport{t: t, next: r.http.Transport, calls: http.NewServeMux(), seen: map[string]bool{}}
	for pattern := range sdkCalls {
		strict.calls.Handle(pattern, http.NotFoundHandler())
	}
	defer r.http.CloseIdleConnections()
	r.http = &http.Client{Transport: strict}

	r.ok(r.Probe(r.ctx))
	r.ok(r.Scopes(r.ctx).Unlisted)
	r.ok(r.Subscriptions(r.ctx).Unlisted)
	root := r.sim.Say(larksim.Say{From: ann, Group: group, Files: []larksim.File{{Key: "k", Name: "a.log", Data: []byte("x")}}})
	for range pageSize {
		r.sim.Say(larksim.Say{From: ann, Group: group, Text: "so that there is a second page"})
	}
	thread := chat.Target{Chat: group, ReplyTo: root, Root: root}
	sent := must(r.Send(r.ctx, thread, markdownCard("working"), "in the thread"))
	r.ok(r.Patch(r.ctx, sent.ID, markdownCard("done")))
	r.ok(r.Unreact(r.ctx, root, must(r.React(r.ctx, root))))
	must(r.Upload(r.ctx, "a.png", true, strings.NewReader("\x89PNG\r\n\x1a\n")))
	must(r.Send(r.ctx, chat.Target{Chat: group}, must(r.Upload(r.ctx, "a.log", false, strings.NewReader("x"))), "in the chat"))
	r.ok(r.Download(r.ctx, must(r.Fetch(r.ctx, root))[0].Attachments[0], io.Discard, 1))
	must(r.History(r.ctx, chat.Place{Chat: group}, time.Time{}))
	must(r.ReadBack(r.ctx, thread, time.Time{}))

	for pattern := range sdkCalls {
		if !strict.seen[pattern] {
			t.Errorf("%s was not called", pattern)
		}
	}
}
