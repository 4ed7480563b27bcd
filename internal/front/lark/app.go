package lark

import (
	"context"
	"errors"
	"net/http"

	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
)

// Probe checks the credentials, the brand and that the app has a bot. It asks for the
// long connection's address but opens none, so it takes no events from a running daemon.
func (c *Client) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := c.roundTrip(ctx, request{
		api:    "bootstrap",
		method: http.MethodPost,
		path:   larkws.GenEndpointUri,
		body:   encode(larkws.BootstrapRequest{AppID: c.cfg.AppID, AppSecret: c.cfg.AppSecret}),
	}, "")
	if e, ok := errors.AsType[*Error](err); ok && e.Class == Unfamiliar {
		return c.socketRefusal(ctx, e.Code, e.Msg)
	}
	if err != nil {
		return err
	}
	_, err = c.Bot(ctx)
	return err
}
