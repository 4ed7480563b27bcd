package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/front/request"
)

func (s *site) post(query, body string) *httptest.ResponseRecorder {
	call := httptest.NewRequest(http.MethodPost, "/v1/messages"+query, strings.NewReader(body))
	call.Header.Set("Authorization", "bearer  "+key)
	call.Header.Set("Idempotency-Key", "build-7")
	response := httptest.NewRecorder()
	s.ServeHTTP(response, call)
	return response
}

func TestABodyAsProgramsSaveItIsReadLikeACleanOne(t *testing.T) {
	const clean = `{"chat": "oc_1", "project": "shop", "text": "runs"}`
	want := request.Ask{Caller: "ci", Key: "build-7", Text: "runs", Chat: "oc_1", Project: "shop"}
	for name, body := range map[string]string{
		"clean":                  clean,
		"with a byte order mark": "\ufeff" + clean + "\r\n",
		"in UTF-16":              "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"with stray spaces":      `{"chat": " oc_1\n", "project": "shop ", "conversation": null, "text": "runs"}`,
	} {
		s := newSite(t)
		response := s.post("?wait=90", body)
		if response.Code != http.StatusAccepted || s.intake.asked != want || s.intake.wait != 90*time.Second {
			t.Errorf("%s: %d, asking %+v for %s", name, response.Code, s.intake.asked, s.intake.wait)
		}
	}
}

func TestEachFailureHasASentenceThatNamesItsFix(t *testing.T) {
	for _, c := range []struct{ query, body, want string }{
		{body: "", want: "not JSON: send one object"},
		{body: "text=hello", want: "not JSON: send one object"},
		{body: inChat("runs") + inChat("runs"), want: "not JSON: send one object"},
		{body: `{"message": "hello"}`, want: `unknown field \"message\": send an object whose text`},
		{body: "{\"text\": \"\xd7\xdc\xbd\xe1\"}", want: "not UTF-8"},
		{body: `{"text": 7}`, want: "are strings"},
		{body: strings.Repeat("[", 1<<19), want: "not JSON"},
		{body: strings.Repeat(" ", 2<<20), want: "more than 1024 KB"},
		{query: "?wait=3601", body: inChat("runs"), want: "from 0 to 3600"},
		{query: "?wait", body: inChat("runs"), want: "from 0 to 3600"},
		{body: inChat("unposted"), want: "cannot post in the chat oc_1, so nothing was run: add the bot"},
		{body: inChat("breaks"), want: `"botmux cannot use its database: see its log, and call again with the same Idempotency-Key"`},
		{body: inChat("interrupted"), want: `"outcome":"interrupted","reason":"`},
	} {
		if got := newSite(t).post(c.query, c.body).Body.String(); !strings.Contains(got, c.want) {
			t.Errorf("%s %.50s gets %s, want %s", c.query, c.body, got, c.want)
		}
	}
}
