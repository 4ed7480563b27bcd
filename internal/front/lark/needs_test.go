package lark

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/sandbox/larksim"
)

var allNeeds = slices.Concat(scopes, events, callbacks)

// answerer stands in for the network, so that no request leaves the process whatever its host.
type answerer func(*http.Request) (status int, body string)

func (a answerer) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := a(r)
	if status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func clientAnsweredBy(app Config, answer answerer) *Client {
	client := New(app, zap.NewNop(), nil)
	client.http = &http.Client{Transport: answer}
	return client
}

func TestWhatTheAppLacksIsNamedWithTheRepair(t *testing.T) {
	r := newRig(t, larksim.Options{})
	granted := slices.Concat(r.Scopes(r.ctx).Granted, r.Subscriptions(r.ctx).Granted)
	if !slices.Equal(granted, allNeeds) {
		t.Errorf("with everything: %+v", granted)
	}
	for _, need := range allNeeds {
		r = newRig(t, larksim.Options{MissingScopes: []string{need.Name}, MissingSubscriptions: []string{need.Name}})
		grants := r.Subscriptions(r.ctx)
		if slices.Contains(scopes, need) {
			grants = r.Scopes(r.ctx)
		}
		if !slices.Equal(grants.Missing, []Need{need}) || !strings.Contains(grants.Err().Error(), "botmux setup --repair") {
			t.Errorf("without %s: %v", need.Name, grants.Err())
		}
	}
}

func TestReadingGroupMessagesIsNotTheWholeScope(t *testing.T) {
	client := clientAnsweredBy(Config{Domain: "http://lark.invalid"}, func(*http.Request) (int, string) {
		return http.StatusOK, `{"code":0,"data":{"scopes":[
			{"scope_name":"im:message","grant_status":1},{"scope_name":"im:resource","grant_status":1},
			{"scope_name":"im:message.p2p_msg","grant_status":1},{"scope_name":"im:message.group_at_msg","grant_status":1},
			{"scope_name":"im:message.group_msg:readonly","grant_status":1}]}}`
	})
	if missing := namesOf(client.Scopes(t.Context()).Missing); !slices.Equal(missing, []string{"im:message.group_msg"}) {
		t.Errorf("missing: %q", missing)
	}
}

func TestSubscriptionsThatLarkDoesNotListAreNotCalledMissing(t *testing.T) {
	for answer, want := range map[string]string{
		`{"code":0,"data":{"app":{"online_version_id":"oav_1"}}}`: "leaves them out",
		`{"code":0,"data":{"app":{}}}`:                            "no published version",
		`{"code":99991672}`:                                       "self_manage",
	} {
		client := clientAnsweredBy(Config{Domain: "http://lark.invalid"}, func(r *http.Request) (int, string) {
			if strings.Contains(r.URL.Path, "/auth/") {
				return http.StatusOK, `{"code":0}`
			}
			return http.StatusOK, answer
		})
		grants := client.Subscriptions(t.Context())
		if len(grants.Missing) > 0 || grants.Unlisted == nil || !strings.Contains(grants.Err().Error(), want) {
			t.Errorf("%s: %+v", answer, grants)
		}
	}
}

func TestManualListsAllThatTheAppNeeds(t *testing.T) {
	for _, page := range []string{"lark-setup.md", "lark-setup.zh.md"} {
		manual := string(must(os.ReadFile("../../../docs/" + page)))
		for _, need := range allNeeds {
			if !strings.Contains(manual, "`"+need.Name+"`") {
				t.Errorf("docs/%s lacks %s", page, need.Name)
			}
		}
	}
}
