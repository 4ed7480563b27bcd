package lark

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// nameScopes let the app look a person up, and see their name. botmux asks for them, and works without them.
var nameScopes = []string{"contact:contact.base:readonly", "contact:user.base:readonly"}

// ErrNoNames means that the app lacks a scope for names.
var ErrNoNames = errors.New("the app may not read names")

// NameOf returns the name that a person shows in Lark.
func (c *Client) NameOf(ctx context.Context, person chat.UserID) (string, error) {
	var response struct {
		Data struct {
			User struct {
				Name string `json:"name"`
			} `json:"user"`
		} `json:"data"`
	}
	err := c.call(ctx, request{
		api:      "user",
		method:   http.MethodGet,
		path:     "/open-apis/contact/v3/users/" + url.PathEscape(string(person)),
		query:    url.Values{"user_id_type": {"open_id"}},
		response: &response,
	})
	name := response.Data.User.Name
	isLeftOut := err == nil && name == "" // as Lark does with a field whose scope is missing
	if isLeftOut || lacksScope(err) {
		return "", ErrNoNames
	}
	return name, err
}
