package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// gate decides who may read what.
type gate struct {
	token string
	// readLink is nil if there are no links.
	readLink func(token string) (chat.ConversationID, bool)
}

// forToken refuses requests that lack the token.
func (g gate) forToken(next http.Handler) http.Handler {
	const advice = `send "Authorization: Bearer TOKEN", with the token under [http] in the configuration`
	return onlyIf(g.hasToken, advice, next)
}

// forTokenOrLink also lets in a link to the conversation in the request's path.
func (g gate) forTokenOrLink(next http.Handler) http.Handler {
	const advice = `send "Authorization: Bearer TOKEN", with the token under [http] in the configuration, ` +
		"or that of a link to this conversation which has not expired: /web in its thread gives one"
	return onlyIf(func(r *http.Request) bool { return g.hasToken(r) || g.hasLink(r) }, advice, next)
}

func onlyIf(mayRead func(*http.Request) bool, advice string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !mayRead(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, advice, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g gate) hasToken(r *http.Request) bool {
	// Hashes are compared, so that the time taken reveals nothing about the token, not even its length.
	want := sha256.Sum256([]byte(g.token))
	got := sha256.Sum256([]byte(BearerToken(r)))
	return g.token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (g gate) hasLink(r *http.Request) bool {
	token := BearerToken(r)
	if g.readLink == nil || token == "" {
		return false
	}
	linked, isValid := g.readLink(token)
	return isValid && linked == conversationOf(r)
}

// BearerToken is empty if the request has none.
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func conversationOf(r *http.Request) chat.ConversationID {
	return chat.ConversationID(r.PathValue("conversation"))
}
