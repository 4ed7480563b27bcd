package api_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// checkedSite holds each call and its response to the OpenAPI file.
type checkedSite struct {
	*site
	t      *testing.T
	router routers.Router
	// unseen has the responses of the file that no call has had yet, as "POST /v1/messages 200".
	unseen map[string]bool
	// isShuttingDown gives each call a context that has ended, as the daemon does when it stops.
	isShuttingDown bool
}

func loadDescription(t *testing.T) *openapi3.T {
	description, err := openapi3.NewLoader().LoadFromFile("../../../docs/openapi.yaml")
	check(t, err)
	return description
}

func newCheckedSite(t *testing.T) *checkedSite {
	description := loadDescription(t)
	router, err := legacy.NewRouter(description) // this also validates the file
	check(t, err)
	s := &checkedSite{site: newSite(t), t: t, router: router, unseen: map[string]bool{}}
	for path, item := range description.Paths.Map() {
		for method, operation := range item.Operations() {
			for status := range operation.Responses.Map() {
				if status != "default" {
					s.unseen[method+" "+path+" "+status] = true
				}
			}
		}
	}
	return s
}

// expect makes a call, which is a POST if it has a body. headers are names and values in turn.
func (s *checkedSite) expect(status int, bearer, address, body string, headers ...string) *httptest.ResponseRecorder {
	s.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	if s.isShuttingDown {
		cancel()
	}
	newCall := func() *http.Request {
		call := httptest.NewRequestWithContext(ctx, method, "http://127.0.0.1:7890"+address, strings.NewReader(body))
		call.Header.Set("Authorization", "Bearer "+bearer)
		call.Header.Set("Content-Type", "application/json")
		for pair := range slices.Chunk(headers, 2) {
			call.Header.Set(pair[0], pair[1])
		}
		return call
	}
	response := httptest.NewRecorder()
	s.ServeHTTP(response, newCall())
	if response.Code != status {
		s.t.Fatalf("%s %s %.100s gets %d, want %d: %s", method, address, body, response.Code, status, response.Body)
	}
	if err := s.validate(newCall(), response); err != nil {
		s.t.Errorf("%s %s %.100s: %v", method, address, body, err)
	}
	return response
}

// validate also wants the file to allow a call that has worked.
func (s *checkedSite) validate(call *http.Request, response *httptest.ResponseRecorder) error {
	route, parameters, err := s.router.FindRoute(call)
	if err != nil {
		return err
	}
	delete(s.unseen, fmt.Sprint(route.Method, " ", route.Path, " ", response.Code))
	options := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	asked := &openapi3filter.RequestValidationInput{Request: call, PathParams: parameters, Route: route, Options: options}
	if response.Code < http.StatusBadRequest {
		err = openapi3filter.ValidateRequest(call.Context(), asked)
	}
	return errors.Join(err, openapi3filter.ValidateResponse(call.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: asked,
		Status:                 response.Code,
		Header:                 response.Header(),
		Body:                   io.NopCloser(strings.NewReader(response.Body.String())),
		Options:                options,
	}))
}

func inChat(text string) string {
	return fmt.Sprintf(`{"chat": "oc_1", "project": "shop", "text": %q}`, text)
}

func TestEveryResponseInTheOpenAPIFileIsGivenAsDescribed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCheckedSite(t)
		s.callMessageRoutes()
		s.callReadingRoutes()
		if len(s.unseen) > 0 {
			t.Errorf("no call has had %q", slices.Sorted(maps.Keys(s.unseen)))
		}
	})
}

func (s *checkedSite) callMessageRoutes() {
	for text, status := range map[string]int{
		"answered": 200, "interrupted": 200, "runs": 202, "forbidden": 403, "unknown": 404, "unposted": 404, "closed": 409, "reused": 422, "breaks": 500,
	} {
		s.expect(status, key, "/v1/messages?wait=5", inChat(text), "Idempotency-Key", "k")
	}
	s.expect(400, key, "/v1/messages", "{")
	s.expect(413, key, "/v1/messages", inChat(strings.Repeat("x", 1<<20)))
	for route, status := range map[string]int{"answered": 200, "unposted": 200, "runs?wait=1": 202, "runs?wait=soon": 400, "unknown": 404} {
		s.expect(status, key, "/v1/messages/"+route, "")
	}
	s.expect(500, key, "/v1/messages/breaks", "")
	s.isShuttingDown = true
	s.expect(503, key, "/v1/messages", inChat("breaks"))
	s.expect(503, key, "/v1/messages/breaks", "")
	s.isShuttingDown = false
	for _, readsOnly := range []string{token, link, ""} {
		s.expect(401, readsOnly, "/v1/messages", inChat("answered"))
		s.expect(401, readsOnly, "/v1/messages/answered", "")
	}
	for range 60 {
		s.expect(202, othersKey, "/v1/messages/runs", "")
	}
	s.expect(429, othersKey, "/v1/messages/runs", "")
	s.expect(429, othersKey, "/v1/messages", inChat("runs"))
	s.expect(202, key, "/v1/messages", `{"conversation": "c1", "text": "runs"}`)
}

func (s *checkedSite) callReadingRoutes() {
	const stream, console = "/v1/streams/c1", "/v1/console/conversations"
	for _, route := range []string{"/v1/conversations", stream, console, console + "/c1/entries", console + "/c1/terminal", "/metrics"} {
		s.expect(200, token, route, "")
		s.expect(401, key, route, "")
	}
	s.expect(304, token, stream, "", "If-None-Match", s.expect(200, token, stream, "").Header().Get("ETag"))
	ofAnotherStream := newCheckedSite(s.t).expect(200, token, stream, "").Header().Get("Stream-Next-Offset")
	for route, status := range map[string]int{
		stream + "?offset=now&live=long-poll": 204,
		stream + "?offset=x":                  400,
		"/v1/streams/none":                    404,
		stream + "?offset=" + ofAnotherStream: 410,
		console + "?limit=x":                  400,
		console + "/c1/entries?after=x":       400,
		console + "/none/entries":             404,
		console + "/none/terminal":            404,
		console + "/c2/entries":               503,
		console + "/c2/terminal":              503,
	} {
		s.expect(status, token, route, "")
	}
	s.expect(200, link, console+"/c1/entries", "")
	s.expect(200, "", "/healthz", "")
	s.health = errors.New("no link to Lark")
	s.expect(503, "", "/healthz", "")
}

func TestTheOpenAPIFileHasEveryRouteButThoseOfThePage(t *testing.T) {
	described := loadDescription(t).Paths
	standsFor := map[string]string{"/v1/messages/": "/v1/messages/{id}"}
	for _, route := range newSite(t).Routes() {
		path := strings.TrimPrefix(route, "GET ")
		if full, isPrefix := standsFor[path]; isPrefix {
			path = full
		}
		isOfPage := path == "/{$}" || path == "/{file}"
		if described.Value(path) == nil && !isOfPage {
			t.Errorf("%s is not described", route)
		}
	}
}
